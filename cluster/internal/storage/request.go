package storage

import (
	"encoding/json"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// dataSource is the class that carries out requests.
const dataSource = "wherefore.storage.Source"

// The tasks of a request. Each but the first and the last makes one of a probe's passes.
const (
	taskRows      = "rows"
	taskEnds      = "ends"
	taskSkeletons = "skeletons"
	taskValues    = "values"
	taskLocate    = "locate"
	taskWrite     = "write"
)

// request is a Request of Request.java's. Fields named as in a source.Part, or in a files.Target, mean the same.
type request struct {
	Task        string             `json:"task"`
	Format      source.Format      `json:"format"`
	Compression source.Compression `json:"compression,omitempty"`
	Files       []file             `json:"files,omitempty"`
	Columns     []*shape           `json:"columns,omitempty"`
	PieceBytes  int64              `json:"pieceBytes,omitempty"`
	HeadBytes   int                `json:"headBytes,omitempty"`
	TailBytes   int                `json:"tailBytes,omitempty"`

	Encoding    string    `json:"encoding,omitempty"`
	Separator   string    `json:"separator,omitempty"`
	Escape      string    `json:"escape,omitempty"`
	Skip        int       `json:"skip,omitempty"`
	Width       int       `json:"width,omitempty"`
	Quoted      bool      `json:"quoted,omitempty"`
	QuotedEmpty bool      `json:"quotedEmpty,omitempty"`
	Bare        bool      `json:"bare,omitempty"` // as in a files.Values
	NullRows    bool      `json:"nullRows,omitempty"`
	Serial      bool      `json:"serial,omitempty"`
	LeftOut     []leftOut `json:"leftOut,omitempty"` // the first that fits a row applies

	Lines  bool   `json:"lines,omitempty"`
	Array  bool   `json:"array,omitempty"`
	Whole  bool   `json:"whole,omitempty"`
	Within string `json:"within,omitempty"`

	Find  string `json:"find"`            // the value to locate
	First int    `json:"first,omitempty"` // positive where skeletons are wanted in order, repeats and all

	Draft        string `json:"draft,omitempty"`  // the file to make, in an empty folder
	Target       string `json:"target,omitempty"` // whose permissions it is to have
	QuotedFor    string `json:"quotedFor,omitempty"`
	Mistakable   string `json:"mistakable,omitempty"`
	Guardable    string `json:"guardable,omitempty"` // given where formulas are guarded
	SignedNumber string `json:"signedNumber,omitempty"`
}

type file struct {
	Path    string   `json:"path"`
	Size    int64    `json:"size"`
	Folders []string `json:"folders,omitempty"` // the text of each column that folders give
}

type leftOut struct {
	Blank bool       `json:"blank,omitempty"`
	Rows  [][]string `json:"rows,omitempty"`
	Index *int       `json:"index,omitempty"` // as in a files.Apart
}

// shape is a Shape of Shape.java's: a column, or a part of one.
type shape struct {
	Name      string   `json:"name,omitempty"`
	Key       string   `json:"key,omitempty"`
	Kind      string   `json:"kind"`
	Precision int      `json:"precision,omitempty"`
	Scale     int      `json:"scale,omitempty"`
	Members   []*shape `json:"members,omitempty"`

	Single       bool     `json:"single,omitempty"` // a float to write in 32 bits
	Zoned        bool     `json:"zoned,omitempty"`  // a timestamp to write as one with a zone
	Raw          bool     `json:"raw,omitempty"`
	Trim         bool     `json:"trim,omitempty"`
	DecimalComma bool     `json:"decimalComma,omitempty"`
	Amount       bool     `json:"amount,omitempty"`
	Guarded      string   `json:"guarded,omitempty"` // the pattern, where the spelling has it
	Currency     string   `json:"currency,omitempty"`
	NullWords    []string `json:"nullWords,omitempty"`
	Thousands    []string `json:"thousands,omitempty"`

	Cell   *int `json:"cell,omitempty"`   // its position in a CSV row
	Folder *int `json:"folder,omitempty"` // its position among a file's folders
	Place  *int `json:"place,omitempty"`  // its index in a probe's pass
}

var kindNames = map[types.Kind]string{
	types.KindNull: "NULL", types.KindBool: "BOOLEAN", types.KindInt: "INTEGER", types.KindFloat: "FLOAT",
	types.KindDecimal: "DECIMAL", types.KindText: "TEXT", types.KindOther: "TEXT", types.KindBytes: "BYTES", types.KindDate: "DATE",
	types.KindTimestamp: "TIMESTAMP", types.KindList: "LIST", types.KindMap: "MAP", types.KindStruct: "STRUCT",
}

func bareShape(name string, t *types.Type) *shape {
	return &shape{Name: name, Kind: kindNames[t.Kind], Precision: t.Precision, Scale: t.Scale}
}

func storedShape(s source.Stored) *shape {
	sh, spelling := bareShape(s.Name, sparksql.ReadAs(s)), s.Spelling
	sh.Key, sh.Raw = s.Key, s.Form == source.Raw
	sh.Trim, sh.DecimalComma, sh.NullWords, sh.Thousands = spelling.Trim, spelling.DecimalComma, spelling.NullWords, spelling.Thousands
	sh.Amount, sh.Currency = spelling.Amount, spelling.Currency
	if spelling.Guarded {
		sh.Guarded = source.Guarded
	}
	for _, member := range s.Members {
		sh.Members = append(sh.Members, storedShape(member))
	}
	return sh
}

// reading starts a request to read a part's files.
func (st *Storage) reading(task string, format source.Format, part source.Part, sizes map[string]int64) request {
	r := request{Task: task, Format: format, Compression: part.Compression, PieceBytes: st.Limits.PieceBytes, HeadBytes: files.HeadBytes}
	for _, path := range part.Paths {
		r.Files = append(r.Files, file{Path: path, Size: sizes[path]})
	}
	if format == source.JSON {
		r.Lines, r.Array, r.Whole = part.JSON.Framing == source.Lines, part.JSON.Framing == source.Array, part.JSON.Whole
		r.Within = part.JSON.Within
		return r
	}
	l := part.CSV
	r.Encoding, r.Separator, r.Escape, r.Skip = l.Encoding, l.Separator, l.Escape, l.Skip
	r.Quoted, r.QuotedEmpty, r.NullRows, r.Serial = l.Quote != "", l.QuotedEmpty, l.NullRows, l.Serial
	r.LeftOut = []leftOut{{Blank: l.BlankRows, Rows: l.LeftOut}}
	return r
}

func (r request) options() connect.Message {
	text, _ := json.Marshal(r) // plain data always marshals
	return connect.Message{"request": string(text)}
}

// relation is the rows that a request gives, whose columns are declared in Spark's notation.
func (r request) relation(columns string) connect.Message {
	return connect.Message{"read": connect.Message{"data_source": connect.Message{
		"format": dataSource, "schema": columns, "options": r.options(),
	}}}
}
