package planner

// This file plans the files that a FROM clause names, which are read as Read reads them. files_options.go has their options.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// readers maps DuckDB's functions to the formats that they read.
var readers = map[string]source.Format{
	"read_csv": source.CSV, "read_csv_auto": source.CSV, "read_parquet": source.Parquet, "parquet_scan": source.Parquet,
	"read_json": source.JSON, "read_json_auto": source.JSON, "read_ndjson": source.JSON, "read_ndjson_auto": source.JSON,
	"read_xlsx": source.Excel,
}

var fileEndings = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xls"}

// isFile reports whether a name that no table has is taken for a path.
func isFile(name string) bool {
	plain, _ := source.CutSheet(strings.ToLower(name))
	plain, _ = source.CutCompression(plain)
	return slices.Contains(fileEndings, filepath.Ext(plain)) || strings.Contains(name, "/")
}

// reader plans a call of one of the readers. Several paths make a union by name.
func (p *planner) reader(t *syntax.Table) (plan.Node, error) {
	call, name, span := t.Function, functionOf(t), p.text.Call(t.Function)
	if t.Ordinality == "WITH_ORDINALITY" {
		return nil, p.refuse(p.text.Forward(t.At, "WITH"), "WITH ORDINALITY on a file", "use row_number() OVER ()")
	}
	if len(call.Children) == 0 {
		return nil, syntax.Errorf(span, "%s needs a path", name)
	}
	given, err := p.constant(call.Children[0])
	if err != nil {
		return nil, err
	}
	paths, err := someTexts(given)
	if err != nil || len(paths) == 0 {
		return nil, syntax.Errorf(call.Children[0].Span, "%s needs a path or a list of paths", name)
	}
	r := fileRequest{format: readers[name]}
	r.Format = string(r.format)
	for _, option := range call.Children[1:] {
		if err := p.readOption(&r, option); err != nil {
			return nil, err
		}
	}
	files, err := lists.TryMap(paths, func(path string) (plan.Node, error) { return p.file(path, r, span) })
	if err != nil {
		return nil, err
	}
	if len(files) == 1 {
		return files[0], nil
	}
	width := len(plan.Visible(files[0].Columns()))
	union, err := p.unite(files, span)
	if err != nil {
		return nil, err
	}
	items := plan.Keep(union.Columns()...)
	switch {
	case !r.byName && r.format != source.JSON:
		items = items[:width]
	case r.filename != "": // it comes after the columns of all the files
		at := slices.IndexFunc(items, func(item plan.Item) bool { return item.Name == r.filename })
		items = slices.Concat(items[:at], items[width:], items[at:width])
	default:
		return union, nil
	}
	return plan.NewProject(plan.Origin{}, union, items)
}

// unite gives the rows of several files, whose columns are matched by name.
func (p *planner) unite(files []plan.Node, span plan.Span) (plan.Node, error) {
	files, err := bind.Align(files)
	if err == nil {
		files, err = convertSides(files)
	}
	if err != nil {
		return nil, syntax.At(span, err)
	}
	origin := p.origin("Union", "", span)
	origin.Text = ""
	union, err := plan.NewUnion(origin, files...)
	return union, syntax.At(span, err)
}

// file plans the reading of one path, which may be a folder or a glob.
func (p *planner) file(path string, r fileRequest, span plan.Span) (plan.Node, error) {
	if err := p.count(1); err != nil {
		return nil, err
	}
	file, names, err := p.probe(path, r)
	if err == nil {
		err = r.fits(file)
	}
	if err != nil {
		return nil, syntax.At(span, err)
	}
	if r.filename == "" || len(file.Paths()) == 1 {
		return p.read(file, path, names, r, span)
	}
	if err := p.count(len(file.Paths())); err != nil {
		return nil, err
	}
	files, err := lists.TryMap(file.Split(), func(one *source.File) (plan.Node, error) {
		return p.read(one, path, names, r, span)
	})
	if err != nil {
		return nil, err
	}
	return p.unite(files, span)
}

// read plans the scan of a table, with the names and the types that were asked for.
func (p *planner) read(file *source.File, path string, names []string, r fileRequest, span plan.Span) (_ plan.Node, err error) {
	origin := p.origin("Read", "", span)
	origin.Text = path
	node := p.step.Source(plan.NewScan(origin, file))
	items := plan.Keep(node.Columns()...)
	for i, item := range items {
		value := item.Expr
		if t := r.typeOf(i, names[i]); t != nil {
			if value, err = plan.WrittenCast(plan.OpCast, value, t); err != nil {
				return nil, syntax.At(span, err)
			}
		}
		if items[i].Name = names[i]; value != item.Expr {
			items[i] = plan.Compute(names[i], value)
		}
		items[i].Table = item.Table
	}
	if r.format == source.JSON && r.names != nil {
		items = r.picked(items)
	}
	if items, err = r.withPath(items, file, path); err != nil {
		return nil, syntax.At(span, err)
	}
	if slices.EqualFunc(items, node.Columns(), func(item plan.Item, c plan.Column) bool { return item.Column == c }) {
		return node, nil
	}
	return plan.NewProject(plan.Origin{}, node, items)
}

// probe returns a path's table, with the names that DuckDB gives its columns. Types are given by those names or by position, so
// it looks at the files again once it knows the columns.
func (p *planner) probe(path string, r fileRequest) (*source.File, []string, error) {
	options := r.ReadOptions
	if r.names == nil && (r.Header == nil || *r.Header) {
		options.ColumnTypes = r.columnTypes(r.typed, r.typed) // the first look may fail without them
	}
	file, err := p.step.Session.Probe(p.ctx, p.step.Path(path), options)
	if err != nil {
		return nil, nil, err
	}
	own := make([]string, len(file.Columns))
	for i, c := range file.Columns {
		own[i] = c.Name
	}
	names := duckNames(file)
	if file.Format == source.CSV {
		if len(r.names) > len(names) || len(r.types) > len(names) || r.exactly && len(r.names) < len(names) {
			return nil, nil, fmt.Errorf("%s has %d columns, but the options describe %d", path, len(names), max(len(r.names), len(r.types)))
		}
		copy(names, r.names)
	}
	for _, name := range r.typed {
		if !r.exactly && !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }) {
			return nil, nil, errors.New(path + " has no column " + strconv.Quote(name))
		}
	}
	var raw []string // the columns that are wanted as the JSON that the file has
	for i, c := range file.Columns {
		if t := r.typeOf(i, names[i]); file.Format == source.JSON && t != nil && t.Native == types.JSON {
			raw = append(raw, c.Name)
		}
	}
	options.ColumnTypes = slices.DeleteFunc(r.columnTypes(own, names), func(c source.ColumnType) bool { return slices.Contains(raw, c.Column) })
	if len(options.ColumnTypes) > 0 {
		if file, err = p.step.Session.Probe(p.ctx, p.step.Path(path), options); err != nil {
			return nil, nil, err
		}
	}
	for _, name := range raw {
		file = file.WithRaw(name)
	}
	return file, names, nil
}
