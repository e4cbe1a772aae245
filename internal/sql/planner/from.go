package planner

// This file plans the entries of a FROM clause.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// from is a FROM clause whose commas are not yet joins, since those take their conditions from WHERE.
type from struct {
	*planner
	env     env
	parts   []part
	columns []plan.Column // of the entries that are complete, in the order written
	entry   []plan.Column // of the entry in hand, which ends at the next comma
	// keepsRight is the token of a RIGHT or FULL join in the entry in hand, or 0.
	keepsRight int
	before     *bind.Parameters // what the table in hand reads of those before it
}

// part is the plan of one entry between commas. Entries that read each other share a part.
type part struct {
	node plan.Node
	at   int // a token of it
}

func (p *planner) from(t *syntax.Table, e env) (*from, error) {
	f := &from{planner: p, env: e}
	if t.Type == "EMPTY" {
		f.parts = []part{{node: plan.NewScan(plan.Origin{}, p.oneRow)}}
		return f, nil
	}
	return f, f.entries(t)
}

// oneRow is what a query without FROM reads. No name reaches its column.
func oneRow() *plan.Scan {
	return plan.NewScan(plan.Origin{}, &source.Rows{Columns: []types.Field{{Name: "one row", Type: types.Bool}}, Values: [][]any{{true}}})
}

func (f *from) entries(t *syntax.Table) error {
	if t.Form == "CROSS" && t.Sample == nil {
		if err := f.entries(t.Left); err != nil {
			return err
		}
		return f.entries(t.Right)
	}
	f.entry, f.keepsRight = nil, 0
	for join := t; join.Left != nil; join = join.Left {
		if join.Join == "RIGHT" || join.Join == "FULL" {
			f.keepsRight = join.At
		}
	}
	err := f.chain(t)
	f.columns = append(f.columns, f.entry...)
	return err
}

// chain plans an entry's first table and then each join after it.
func (f *from) chain(t *syntax.Table) error {
	switch {
	case t.Type == "JOIN" && t.Sample == nil:
		if err := f.chain(t.Left); err != nil {
			return err
		}
		return f.join(t)
	case f.expands(t, nil):
		return f.expand(t, nil)
	}
	node, err := f.table(t)
	if err != nil {
		return err
	}
	return f.begin(node, t.At)
}

// table plans a table, which reads those to its left through parameters.
func (f *from) table(t *syntax.Table) (plan.Node, error) {
	var node plan.Node
	var err error
	beside := f.beside()
	switch {
	case t.Sample != nil:
		whole := *t
		whole.Sample = nil
		if node, err = f.table(&whole); err != nil {
			return nil, err
		}
		return f.sample(node, t.Sample, t.At)
	case t.Type == "BASE_TABLE":
		node, err = f.named(t, f.env)
	case t.Type == "TABLE_FUNCTION" && readers[functionOf(t)] == "":
		return f.function(t, beside)
	case t.Type == "TABLE_FUNCTION":
		node, err = f.reader(t)
	case t.Type == "SUBQUERY":
		node, err = f.query(t.Subquery.Node, beside)
	case t.Type == "JOIN":
		inner, err := f.from(t, beside)
		if err != nil {
			return nil, err
		}
		if node, _, err = inner.connect(nil); err != nil {
			return nil, err
		}
		return plan.NewProject(plan.Origin{}, node, plan.Keep(inner.columns...))
	case t.Type == "EXPRESSION_LIST":
		node, err = f.values(t, beside)
	case t.Type == "SHOW_REF":
		return nil, f.refuse(f.text.Forward(t.At, "DESCRIBE", "SHOW", "SUMMARIZE"), "DESCRIBE, SHOW or SUMMARIZE", "use Schema")
	case t.Type == "PIVOT":
		node, err = f.pivot(t)
	default:
		return nil, f.refuse(t.At, words(t.Type), "")
	}
	if err != nil {
		return nil, err
	}
	return f.aliased(node, aliasOf(t), t.Columns, t.At)
}

// aliasOf returns the name that a table goes by, which for a file is its stem.
func aliasOf(t *syntax.Table) string {
	switch name := dotted(nameOf(t)); {
	case t.Function != nil:
		return cmp.Or(t.Alias, t.Function.Function)
	case t.Alias == "" && t.Schema == "" && isFile(name):
		stem, _, _ := strings.Cut(filepath.Base(name), ".")
		return stem
	default:
		return cmp.Or(t.Alias, t.Name)
	}
}

// bind binds an expression over the entry in hand and more columns, and failing those over the earlier entries.
func (f *from) bind(e *syntax.Expr, more []plan.Column) (*plan.Expr, error) {
	bound, err := f.scope(more).Expr(e)
	if err != nil {
		return nil, err
	}
	if f.keepsRight > 0 && plan.SetOf(f.columns...).Feeds(bound) {
		return nil, f.refuse(f.keepsRight, "a RIGHT or FULL JOIN that reads a table before a comma", "write CROSS JOIN for the comma")
	}
	return bound, nil
}

// gather makes one part of all those that hold any of the columns, and returns its index, or -1 if none does.
//
// That lets a join reach past a comma: a, (b JOIN c) is (a, b) JOIN c, unless the join keeps the unmatched rows of c.
func (f *from) gather(ids []plan.ID) (int, error) {
	first := -1
	for i := 0; i < len(f.parts); i++ {
		switch {
		case !slices.ContainsFunc(ids, plan.SetOf(f.parts[i].node.Columns()...).Has):
		case first < 0:
			first = i
		default:
			joined, err := f.comma(f.parts[first].node, f.parts[i], nil)
			if err != nil {
				return 0, err
			}
			f.parts[first].node, f.parts = joined, slices.Delete(f.parts, i, i+1)
			i--
		}
	}
	return first, nil
}

func idsOf(columns []plan.Column) []plan.ID {
	return lists.Map(columns, func(c plan.Column) plan.ID { return c.ID })
}
