// Package profile knows the first rows of a query's tables: which values each column holds, and which columns are keys to
// each other. The search for repairs takes its constants, columns and joins from there.
//
// Read profile.go first, then values.go and links.go. local.go has the copies of tables that trials run on.
package profile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// The most rows and cells of one table that are brought into Go.
const (
	maxRows  = 10_000
	maxCells = 200_000
)

// A table of more bytes than largeTable is never held whole, and only so many of its rows are read.
const (
	largeTable = 4 << 20
	glimpse    = 2000
)

// Data holds the tables that one search has looked at.
type Data struct {
	Largest int64 // if set, no row is read of a table that has more bytes

	ctx     context.Context
	session *lazy.Session
	tables  map[source.Source]*Table
	links   map[[2]*Column]float64
}

// New returns data that reads each table when it is first asked for.
func New(ctx context.Context, session *lazy.Session) *Data {
	return &Data{ctx: ctx, session: session, tables: map[source.Source]*Table{}, links: map[[2]*Column]float64{}}
}

// Table is the first rows of a source.
type Table struct {
	Name    string
	Rows    *source.Rows
	Whole   bool // it has no others
	columns map[string]*Column

	source  source.Source
	slice   *source.Rows // the rows that stand for a large table
	thinned map[int]*source.Rows
}

// Table reads the first rows of a scan. A table that cannot be read has none, and is not whole.
func (d *Data) Table(scan *plan.Scan) *Table {
	if t := d.tables[scan.Source]; t != nil {
		return t
	}
	t := &Table{Name: scan.Source.Table(), Rows: &source.Rows{Columns: scan.Source.Fields()}, columns: map[string]*Column{}, source: scan.Source}
	d.tables[scan.Source] = t
	most := min(maxRows, maxCells/len(t.Rows.Columns))
	if d.Largest > 0 && hold.Size(scan) > d.Largest {
		return t
	}
	if rows, ok := scan.Source.(*source.Rows); ok && len(rows.Values) <= most {
		t.Rows, t.Whole = rows, true
	} else if hold.Size(scan) > largeTable {
		values := lists.Map(plan.Refs(scan.Columns()), func(value *plan.Expr) *plan.Expr {
			if value.Type.Kind == types.KindList || value.Type.Kind == types.KindMap { // it may be far longer than the rest
				return compose.Null(value.Type)
			}
			return value
		})
		t.Rows.Values, _ = d.session.Some(d.ctx, compose.Select(scan, values...), min(most, glimpse))
	} else if rows, err := d.session.Some(d.ctx, scan, most+1); err == nil {
		t.Rows.Values, t.Whole = rows[:min(len(rows), most)], len(rows) <= most
	}
	return t
}

// column returns a column of the table, or a field within one.
func (t *Table) column(index int, fields []string) *Column {
	name, kind := t.Rows.Columns[index].Name, t.Rows.Columns[index].Type
	key := strings.Join(append([]string{name}, fields...), "\x00")
	if c := t.columns[key]; c != nil {
		return c
	}
	values := make([]any, len(t.Rows.Values))
	for i, row := range t.Rows.Values {
		values[i] = row[index]
	}
	for _, field := range fields {
		f, ok := kind.Field(field)
		if !ok {
			return nil
		}
		name, kind = f.Name, f.Type
		for i, value := range values {
			record, _ := value.(map[string]any)
			values[i] = record[name]
		}
	}
	t.columns[key] = &Column{Table: t, Name: name, Values: ValuesOf(values, kind), index: index, nested: len(fields) > 0, words: Words(name), stems: stems(name)}
	return t.columns[key]
}

// Column is a column of a table.
type Column struct {
	Table *Table
	Name  string
	*Values

	index        int
	nested       bool
	words, stems []string // of its name
}

// Sources knows which columns of a plan are copies of others, down to those of its tables.
type Sources struct {
	data             *Data
	scans            map[plan.ID]*plan.Scan
	copies, computes map[plan.ID]*plan.Expr
}

// Sources follows the columns of a plan.
func (d *Data) Sources(root plan.Node) Sources {
	s := Sources{data: d, scans: map[plan.ID]*plan.Scan{}, copies: map[plan.ID]*plan.Expr{}, computes: map[plan.ID]*plan.Expr{}}
	for node := range plan.Throughout(root) {
		items := node.Properties().Computes
		if stage := plan.StageOf(node); stage != nil {
			items = plan.As(stage.Root, node.Columns()).Items
		} else if scan, ok := node.(*plan.Scan); ok {
			for _, c := range scan.Columns() {
				s.scans[c.ID] = scan
			}
		} else if group, ok := node.(*plan.Aggregate); ok {
			items = group.Keys
		} else if plan.Is[*plan.Union](node) {
			for i, c := range node.Inputs()[0].Columns() {
				items = append(items, plan.Item{Column: node.Columns()[i], Expr: c.Ref()})
			}
		}
		for _, item := range items {
			s.computes[item.ID] = cmp.Or(s.computes[item.ID], item.Expr)
			if from, _, ok := item.Expr.Uncast().Path(); ok && from.Column != item.ID && s.scans[item.ID] == nil && s.copies[item.ID] == nil {
				s.copies[item.ID] = item.Expr.Uncast()
			}
		}
	}
	return s
}

// Of returns the column of a table that a path copies, or nil.
func (s Sources) Of(e *plan.Expr) *Column {
	var path []string
	for range len(s.copies) + 1 {
		from, fields, ok := e.Path()
		if !ok {
			break
		}
		path = slices.Concat(fields, path)
		if scan := s.scans[from.Column]; scan != nil {
			return s.data.Table(scan).column(plan.Index(scan.Columns(), from.Column), path)
		}
		if e = s.copies[from.Column]; e == nil {
			break
		}
	}
	return nil
}

// Copies reports whether a column is another, or a copy of it.
func (s Sources) Copies(column, other plan.ID) bool {
	for range len(s.copies) {
		e := s.copies[column]
		if column == other || e == nil || e.Op != plan.OpColumn {
			break
		}
		column = e.Column
	}
	return column == other
}

// Derives reports whether a column is another, or is computed from it.
func (s Sources) Derives(column, other plan.ID) bool {
	seen := plan.Set{}
	var visit func(plan.ID) bool
	visit = func(id plan.ID) bool {
		if id == other || seen[id] || s.computes[id] == nil {
			return id == other
		}
		seen[id] = true
		return slices.ContainsFunc(s.computes[id].Reads(), visit)
	}
	return visit(column)
}

// Plain reports whether values of a type can stand in a comparison that a person would write.
func Plain(t *types.Type) bool {
	return t.Numeric() || t.Temporal() || t.Kind == types.KindText || t.Kind == types.KindBool || t.Enum()
}
