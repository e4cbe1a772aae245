package files

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	usualRecordBytes = 16 << 20 // DuckDB's own limit
	maxRecordBytes   = 1 << 30

	// wholeRecord names the only column of a file whose records are not objects.
	wholeRecord = "value"
)

// jsonTable is JSON files and what is known so far of their records. It is also the text of their plain values.
type jsonTable struct {
	*probe
	parts []source.Part
	root  *shape
	first []string // the structures of each part's first records

	// The places that are read as text in order to look at them, and the way to each from a row of the scan. Once they
	// have their types, steps is nil.
	columns map[*shape]*column
	steps   map[*column][]Step
}

func (p *probe) json(ctx context.Context) ([]source.Part, error) {
	t := &jsonTable{probe: p, root: &shape{}}
	err := p.eachTextFile(ctx, func(f Ends) error {
		framing, err := p.findFraming(ctx, f)
		layout := source.JSONLayout{Framing: framing, Within: p.asked.Records}
		if n := len(t.parts) - 1; n >= 0 && t.parts[n].JSON == layout && t.parts[n].Compression == f.Compression && t.parts[n].Decoded == f.decoded {
			t.parts[n].Paths = append(t.parts[n].Paths, f.Path)
		} else {
			t.parts = append(t.parts, source.Part{Paths: []string{f.Path}, Compression: f.Compression, Decoded: f.decoded, JSON: layout})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range t.parts {
		err := p.reader.eachStructure(ctx, &t.parts[i], func(structure string, long, first bool) error {
			if first {
				t.first = append(t.first, structure)
			}
			return t.root.add(structure, long)
		})
		if errors.Is(err, errTooDeep) {
			return nil, faultAt(p.found.path, 0, "%v", errTooDeep)
		} else if err != nil {
			return nil, err
		}
	}
	switch {
	case t.root.kinds&objects != 0 && t.root.mixed():
		if err := t.paged(); err != nil {
			return nil, err
		}
		return nil, p.reader.strayRecord(ctx, t.parts)
	case t.root.kinds == 0 || t.root.kinds == objects && len(t.root.keys) == 0 && t.root.values == nil:
		return nil, faultAt(p.found.path, 0, "no record has a key, so there are no columns")
	}
	if err := t.settleUnsure(ctx); err != nil {
		return nil, p.reader.explain(err, t.file())
	}
	if err := t.typeValues(ctx); err != nil {
		return nil, p.reader.explain(err, t.file())
	}
	parts := t.file().Parts
	for _, part := range parts {
		if err := p.reader.checkKeys(ctx, part); err != nil {
			return nil, err
		}
	}
	t.takeNotes()
	return parts, nil
}

// notFiniteWord matches the numbers that Python writes and DuckDB reads, though JSON has none such.
var notFiniteWord = regexp.MustCompile(`NaN|Infinity`)

// findFraming tells from both ends of a file how its records follow each other.
func (p *probe) findFraming(ctx context.Context, f Ends) (source.Framing, error) {
	first, rest, ended := bytes.Cut(bytes.TrimSpace(f.start), []byte("\n"))
	firstIsWhole := json.Valid(notFiniteWord.ReplaceAll(first, []byte("0")))
	switch {
	case p.asked.Records != "":
		return source.Documents, nil
	case bytes.HasPrefix(first, []byte("[")) && (!firstIsWhole || len(rest) == 0):
		// DuckDB takes an array that stops after a comma for a whole one.
		if !bytes.HasSuffix(bytes.TrimSpace(f.end), []byte("]")) {
			return 0, p.reader.unclosedArray(ctx, f)
		}
		return source.Array, nil
	case !f.marked && (firstIsWhole || !ended && len(f.Head) == HeadBytes && extension(f.Path) != ".json"):
		return source.Lines, nil // which alone is read in parallel
	default:
		return source.Documents, nil
	}
}

// walk visits each place in the records that the table has a value for, outermost first, until visit returns false.
func (t *jsonTable) walk(visit func(s *shape, path string, steps []Step) bool) {
	var walk func(s *shape, path string, steps []Step)
	fields := func(s *shape, prefix string, steps []Step) {
		for i, name := range distinctNames(s.keys) {
			walk(s.fields[s.keys[i]], prefix+name, append(slices.Clip(steps), Step{types.KindStruct, name}))
		}
	}
	walk = func(s *shape, path string, steps []Step) {
		switch {
		case !visit(s, path, steps) || s.mixed():
		case s.member != nil:
			walk(s.member, path, append(slices.Clip(steps), Step{Kind: types.KindList}))
		case s.values != nil:
			walk(s.values, path, append(slices.Clip(steps), Step{Kind: types.KindMap}))
		default:
			fields(s, path+".", steps)
		}
	}
	if t.whole() {
		walk(t.root, wholeRecord, []Step{{types.KindStruct, wholeRecord}})
	} else {
		fields(t.root, "", nil)
	}
}

func (t *jsonTable) whole() bool { return len(t.root.keys) == 0 }

func (t *jsonTable) takeNotes() {
	if t.whole() && t.root.values == nil {
		t.notes.add("the records are not objects, so each is the value of one column, %q", wholeRecord)
	}
	t.noteEnvelope()
	renamed := func(s *shape, prefix string) {
		for i, name := range distinctNames(s.keys) {
			if strings.Contains(s.keys[i], "\x00") {
				t.notes.add("the key %s is read as %s, since a name cannot hold a NUL", excerpt(s.keys[i]), prefix+name)
			} else if name != s.keys[i] {
				t.notes.add("the key %s is read as %s, since names cannot be empty or differ only in case", excerpt(s.keys[i]), prefix+name)
			}
		}
	}
	renamed(t.root, "")
	t.walk(func(s *shape, path string, _ []Step) bool {
		c := t.columns[s]
		switch {
		case c != nil && (c.given != nil || c.typ.Kind != types.KindText):
		case s.mixed():
			t.notes.about(path, "text, since the values are of several kinds; objects and arrays among them stay in JSON")
		case s.values != nil:
			t.notes.about(path, "read as a map, since there are thousands of different keys")
		default:
			renamed(s, path+".")
		}
		if c != nil && c.count[empty] > 0 && c.typ.Kind != types.KindText {
			t.notes.about(path, "empty text read as NULL")
		}
		return true
	})
}

// file describes the parts as far as they are known.
func (t *jsonTable) file() *source.File {
	row := t.stored(t.root, wholeRecord, wholeRecord)
	columns := row.Members
	if t.whole() {
		columns = []source.Stored{row}
	}
	f := &source.File{Format: source.JSON, Parts: slices.Clone(t.parts)}
	for i := range f.Parts {
		f.Parts[i].Columns, f.Parts[i].JSON.Whole = columns, t.whole()
	}
	return f
}

func (t *jsonTable) stored(s *shape, name, key string) source.Stored {
	stored := source.Stored{Name: name, Key: key, Type: types.Text}
	switch c := t.columns[s]; {
	case c != nil && t.steps != nil:
		if s.unsure && !s.mixed() {
			stored.Form = source.Raw // a string, too, may start with a brace
		}
	case c != nil:
		if stored = c.stored(name, key); c.typ.Temporal() || c.typ.Kind == types.KindDecimal || c.given != nil || s.mixed() {
			stored.Form = source.Spelt // the reader has its own ideas of dates, and takes fractions through a float
		}
	case s.mixed():
	case s.kinds == 0:
		stored.Type = types.Null
	case s.kinds == booleans:
		stored.Type = types.Bool
	case s.kinds == integers:
		stored.Type = types.Int
	case s.kinds&fractions != 0:
		stored.Type = types.Float
	case s.member != nil:
		stored.Members = []source.Stored{t.stored(s.member, "", "")}
		stored.Type = types.ListOf(stored.Members[0].Type)
	case s.values != nil:
		stored.Members = []source.Stored{{Type: types.Text}, t.stored(s.values, "", "")}
		stored.Type = types.MapOf(types.Text, stored.Members[1].Type)
	case s.kinds == objects && len(s.keys) == 0: // a struct needs a field
		stored.Members, stored.Type = []source.Stored{{Type: types.Text}, {Type: types.Null}}, types.MapOf(types.Text, types.Null)
	case len(s.keys) > 0:
		fields := make([]types.Field, len(s.keys))
		for i, name := range distinctNames(s.keys) {
			member := t.stored(s.fields[s.keys[i]], name, s.keys[i])
			stored.Members, fields[i] = append(stored.Members, member), types.Field{Name: name, Type: member.Type}
		}
		stored.Type = types.StructOf(fields...)
	}
	asText := stored.Form == source.Spelt || stored.Type == types.Text && stored.Form == source.Exact
	wanted := t.steps == nil || t.columns[s] != nil // a pass reads only its columns
	if asText && wanted && (s.kinds&fractions != 0 || s.mixed() && s.kinds&(objects|arrays) != 0) {
		stored.Form, stored.Numerals = source.Spelt, true
	}
	return stored
}
