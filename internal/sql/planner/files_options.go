package planner

// This file maps the options of DuckDB's readers to those of Read.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// fileRequest is what the options of a reader ask for.
type fileRequest struct {
	source.ReadOptions
	format source.Format

	names   []string      // of the first columns of a CSV file, or of those to take from a JSON file
	exactly bool          // there are no others
	types   []*types.Type // of the columns that typed names, or else of the first ones
	typed   []string
	allText bool

	quote, escape *string
	byName        bool
	noFolders     bool   // folders such as year=2024 make no columns
	filename      string // the name of a column with each row's path, if one is wanted
}

// idleOptions lists the options that change no row. Where values are listed, it is only with those, which say what Read does anyway.
var idleOptions = map[string][]any{
	"sample_size": nil, "maximum_sample_files": nil, "files_to_sniff": nil, "parallel": nil, "buffer_size": nil, "max_line_size": nil,
	"maximum_line_size": nil, "maximum_object_size": nil, "new_line": nil, "strict_mode": nil,
	"auto_detect": {true}, "hive_types_autocast": {true}, "allow_quoted_nulls": {true},
	"ignore_errors": {false}, "null_padding": {false}, "normalize_names": {false}, "store_rejects": {false},
	"stop_at_empty": {false}, "empty_as_varchar": {false}, "binary_as_string": {false}, "file_row_number": {false}, "maximum_depth": {int64(-1)},
	"compression": {"auto", "auto_detect", "gzip", "zstd", "none", "uncompressed"}, "records": {"auto", "true", true},
	"format": {"auto", "array", "newline_delimited", "nd", "unstructured"},
}

// readOption takes one option, which is written name = value or name := value.
func (p *planner) readOption(r *fileRequest, option *syntax.Expr) error {
	name, written := option.Alias, option
	if option.Type == "COMPARE_EQUAL" && name == "" {
		name, _ = bareName(option.Left)
		written = option.Right
	}
	if name = strings.ToLower(name); name == "" {
		return syntax.Errorf(option.Span, "an option needs a name, as in header = true")
	}
	value, err := p.constant(written)
	if err != nil {
		return err
	}
	if values, idle := idleOptions[name]; idle {
		truth, err := flag(value)
		same := func(v any) bool {
			return err == nil && v == truth || strings.EqualFold(fmt.Sprint(v), fmt.Sprint(value))
		}
		if values == nil || slices.ContainsFunc(values, same) || name == "auto_detect" && r.undetected() {
			return nil
		}
		return refuse(option.Span, fmt.Sprintf("the option %s with the value %v", name, value), "")
	}
	known, err := r.set(name, value)
	if !known {
		return refuse(option.Span, "the option "+name, "")
	}
	if err != nil {
		return syntax.Errorf(option.Span, "the option %s %w", name, err)
	}
	return nil
}

// undetected takes auto_detect = false, under which a CSV file has commas and no header unless other options say so.
func (r *fileRequest) undetected() bool {
	if r.format == source.CSV {
		r.Header, r.Separator = cmp.Or(r.Header, new(false)), cmp.Or(r.Separator, ",")
	}
	return true
}

func (r *fileRequest) set(name string, value any) (known bool, err error) {
	switch name {
	case "header":
		r.Header = new(bool)
		*r.Header, err = flag(value)
	case "all_varchar":
		r.allText, err = flag(value)
	case "union_by_name":
		r.byName, err = flag(value)
	case "hive_partitioning":
		var wanted bool
		wanted, err = flag(value)
		r.noFolders = !wanted
	case "filename":
		var wanted bool
		if r.filename, err = oneText(value); err != nil {
			if wanted, err = flag(value); wanted {
				r.filename = "filename"
			}
		}
	case "delim", "sep", "delimiter", "separator":
		r.Separator, err = oneText(value)
	case "dateformat", "date_format", "timestampformat", "timestamp_format":
		earlier := r.DateFormat
		if r.DateFormat, err = oneText(value); earlier != "" && earlier != r.DateFormat {
			err = errors.New("is not supported beside another format of dates")
		}
	case "sheet":
		r.Sheet, err = oneText(value)
	case "range":
		r.Range, err = oneText(value)
	case "decimal_separator":
		r.DecimalMark, err = oneText(value)
	case "encoding":
		r.Encoding, err = oneText(value)
	case "quote":
		r.quote = new(string)
		*r.quote, err = oneText(value)
	case "escape":
		r.escape = new(string)
		*r.escape, err = oneText(value)
	case "skip":
		n, ok := value.(int64)
		if r.SkipRows = new(int(n)); !ok {
			err = errors.New("needs a whole number")
		}
	case "nullstr", "null":
		r.NullWords, err = someTexts(value)
	case "names", "column_names":
		r.names, err = someTexts(value)
	case "types", "dtypes", "column_types":
		err = r.setTypes(value)
	case "columns":
		if err = r.setTypes(value); err == nil && r.typed == nil {
			err = errors.New("needs names and types, as in {'id': 'BIGINT'}")
		}
		r.names, r.exactly = r.typed, true
	default:
		return false, nil
	}
	return true, err
}

func (r *fileRequest) setTypes(value any) error {
	r.typed = nil
	if fields, ok := value.(bind.Fields); ok {
		r.typed, value = fields.Names, fields.Values
	}
	names, err := someTexts(value)
	if err == nil {
		r.types, err = lists.TryMap(names, TypeNamed)
	}
	return err
}

// TypeNamed returns the type that SQL knows by a name. Its error is a phrase to follow whatever has the name.
func TypeNamed(name string) (*types.Type, error) {
	text, err := syntax.Scan("NULL::"+name, 0)
	var cast *syntax.Expr
	if err == nil {
		cast, err = text.Expression()
	}
	if err == nil && cast.Class == "CAST" && cast.Child.Class == "CONSTANT" {
		if bound, err := new(bind.Scope).Expr(cast); err == nil {
			return bound.Type, nil
		}
	}
	return nil, fmt.Errorf("has %q, which is not a supported type", name)
}

// typeOf returns the type that the options give a column, or nil.
func (r fileRequest) typeOf(i int, name string) *types.Type {
	if r.typed != nil {
		i = slices.IndexFunc(r.typed, func(other string) bool { return strings.EqualFold(name, other) })
	}
	switch {
	case i >= 0 && i < len(r.types):
		return r.types[i]
	case r.allText:
		return types.Text
	default:
		return nil
	}
}

var readAs = map[types.Kind]string{
	types.KindInt: "integer", types.KindFloat: "float", types.KindBool: "boolean", types.KindDate: "date", types.KindTimestamp: "timestamp",
}

// columnTypes asks Read for the types of some columns, which the query knows by other names. What Read has no word for is read as
// text and cast afterwards, and so are decimals, which DuckDB rounds. A nested value of a JSON file is only cast.
func (r fileRequest) columnTypes(own, names []string) (asked []source.ColumnType) {
	for i, name := range names {
		if t := r.typeOf(i, name); t != nil && (r.format == source.CSV || !t.Nested()) {
			asked = append(asked, source.ColumnType{Column: own[i], Type: cmp.Or(readAs[t.Kind], "text")})
		}
	}
	return asked
}

// picked returns the columns that the option columns takes from a JSON file. One that the file lacks is NULL.
func (r fileRequest) picked(items []plan.Item) (picked []plan.Item) {
	for i, name := range r.names {
		item := plan.Compute(name, plan.Literal(nil, cmp.Or(r.typeOf(i, name), types.Null)))
		if at := slices.IndexFunc(items, func(item plan.Item) bool { return item.Name == name }); at >= 0 {
			item = items[at]
		}
		picked = append(picked, item)
	}
	return picked
}

// fits refuses a quote or an escape other than those that the files are read with.
func (r fileRequest) fits(file *source.File) error {
	for _, part := range file.Parts {
		switch layout := part.CSV; {
		case r.quote != nil && *r.quote != layout.Quote:
			return fmt.Errorf("the option quote with the value %q is not supported for this file, whose quote is %q", *r.quote, layout.Quote)
		case r.escape != nil && *r.escape != layout.Escape:
			return fmt.Errorf("the option escape with the value %q is not supported for this file, whose escape is %q", *r.escape, layout.Escape)
		}
	}
	return nil
}

func flag(value any) (bool, error) {
	switch strings.ToLower(fmt.Sprint(value)) {
	case "true", "t", "1":
		return true, nil
	case "false", "f", "0":
		return false, nil
	default:
		return false, errors.New("needs true or false")
	}
}

func oneText(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	return "", errors.New("needs a text")
}

func someTexts(value any) ([]string, error) {
	members, isList := value.([]any)
	if !isList {
		members = []any{value}
	}
	return lists.TryMap(members, oneText)
}

// constant gives the value of an expression that reads no table.
func (p *planner) constant(e *syntax.Expr) (any, error) {
	bound, err := (&bind.Scope{Args: p.step.Args}).Expr(e)
	if err != nil {
		return nil, err
	}
	value, err := bind.Constant(bound)
	return value, syntax.At(e.Span, err)
}
