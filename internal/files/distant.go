package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// distant reads files where a cluster has them. Only their ends and summaries come back.
type distant struct {
	*probe
	cluster Cluster
	scratch string // a folder for what DuckDB is to look at
}

func (d distant) ends(ctx context.Context, paths []string, visit func(Ends) error) error {
	return d.cluster.Ends(ctx, paths, d.found.sizes, visit)
}

// decode leaves it to the cluster's reader.
func (distant) decode(context.Context, Ends) (string, error) { return "", nil }

func (d distant) sniff(ctx context.Context, f Ends) string {
	sample := Ends{Path: filepath.Join(d.scratch, "head"), Head: f.start}
	if end := bytes.LastIndexAny(f.start, "\r\n"); len(f.Head) == HeadBytes && end > 0 {
		sample.Head = f.start[:end+1]
	}
	if os.WriteFile(sample.Path, sample.Head, 0o600) != nil {
		return ""
	}
	return embedded{d.probe}.sniff(ctx, sample)
}

// readCSV first has each file read in pieces that start after a line end. That is sound unless a quoted value has one,
// and the piece in which the first such value starts would then say so.
func (d distant) readCSV(_ context.Context, part *csvPart, read func() error) error {
	var quoting error // the fault that another way of quoting is to cure
	for l := &part.CSV; ; {
		err := read()
		f, ok := errors.AsType[*Fault](err)
		switch {
		case !ok:
			return err
		case !l.Serial && l.Quote != "": // a piece that starts within quotes may meet any fault, and meet it first
			l.Serial = true
		case f.Kind == faultQuote && quoting == nil && part.requote(f.QuoteSigns):
			quoting, l.Serial = err, false
		case l.Quote == "":
			return quoting
		default:
			return err
		}
	}
}

func (d distant) bareGuard(ctx context.Context, values Values) (bool, error) {
	values.Bare = true
	var n int64
	query := "SELECT count(*) FROM texts WHERE regexp_matches(v, " + quote.Text(source.Guarded) + ")"
	err := d.pass(ctx, []Values{values}, query, []any{&n}, func() error { return nil })
	return n > 0, err
}

func (d distant) eachStructure(ctx context.Context, part *source.Part, add addStructure) error {
	var records [2]string
	for i, first := range []int{firstRecords, 0} {
		f, err := os.CreateTemp(d.scratch, "skeletons")
		if err != nil {
			return err
		}
		out, longest := bufio.NewWriter(f), 0
		err = d.cluster.Skeletons(ctx, *part, d.found.sizes, first, func(record string) error {
			longest = max(longest, len(record))
			_, err := out.WriteString(record + "\n")
			return err
		})
		if err := cmp.Or(err, out.Flush(), f.Close()); err != nil {
			return err
		}
		layout := source.JSONLayout{MaxRecordBytes: max(usualRecordBytes, 2*longest)}
		records[i] = ducksql.Records(source.Part{Paths: []string{f.Name()}, JSON: layout})
	}
	return d.eachStructureIn(ctx, records[0], records[1], add)
}

// checkKeys leaves it to the cluster's reader, which reports a repeated key wherever it reads one.
func (distant) checkKeys(context.Context, source.Part) error { return nil }

func (d distant) pass(ctx context.Context, values []Values, query string, dst []any, visit func() error) error {
	return d.cluster.Query(ctx, values, d.found.sizes, query, func(row []any) error {
		for i, value := range row {
			target := reflect.ValueOf(dst[i]).Elem()
			target.Set(reflect.ValueOf(value).Convert(target.Type()))
		}
		return visit()
	})
}

func (distant) digests(_ context.Context, values []Values, indexes int) ([]digest, []Values, error) {
	return noDigests(indexes), values, nil
}

func (distant) weight() string { return "1" }

func (distant) length() string { return "length" }

func (distant) explain(err error, _ *source.File) error { return err }

func (d distant) locate(ctx context.Context, values []Values, value string) (string, int) {
	for _, v := range values {
		// This only adds a line to a message, so a file that cannot be read has none.
		if path, line, _ := d.cluster.Locate(ctx, v, d.found.sizes, value); line > 0 {
			return path, line
		}
	}
	return "", 0
}

func (d distant) unclosedArray(ctx context.Context, f Ends) error {
	part := source.Part{Paths: []string{f.Path}, Compression: f.Compression, JSON: source.JSONLayout{Framing: source.Array}}
	err := d.cluster.Skeletons(ctx, part, d.found.sizes, 0, func(string) error { return nil })
	return cmp.Or(err, faultAt(f.Path, 0, cutShort))
}

// strayRecord has the records read as objects, which fails at the first that is none.
func (d distant) strayRecord(ctx context.Context, parts []source.Part) error {
	for _, part := range parts {
		part.Columns = []source.Stored{{Name: wholeRecord, Key: wholeRecord, Type: types.Text}}
		if _, _, err := d.cluster.Locate(ctx, Values{Format: source.JSON, Part: part}, d.found.sizes, ""); err != nil {
			return err
		}
	}
	return faultAt(parts[0].Paths[0], 0, notAnObject)
}
