package search

// This file narrows the trials of a large query to the rows that have a few values in one column: some that are wrong, and some
// that are right.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// focus is a column of the result, with the values to look at. A nil focus looks at all.
type focus struct {
	name   string
	place  int // among the wanted columns
	values []*plan.Expr
}

// test is true for the values in focus.
func (f *focus) test(value *plan.Expr) *plan.Expr {
	test, err := plan.Call(plan.OpIn, append([]*plan.Expr{value}, f.values...)...)
	if err != nil {
		return plan.Bool(false)
	}
	return test
}

// narrow keeps the rows of a result that are in focus. One that has lost the column has none.
func (f *focus) narrow(root plan.Node) plan.Node {
	if f == nil {
		return root
	}
	columns := plan.Visible(root.Columns())
	if i := slices.IndexFunc(columns, func(c plan.Column) bool { return c.Name == f.name }); i >= 0 {
		return compose.Filter(root, f.test(columns[i].Ref()))
	}
	return compose.Filter(root, plan.Bool(false))
}

// among keeps the rows that are in focus, given for each wanted column its value in them or nil.
func (f *focus) among(root plan.Node, wanted []*plan.Expr) plan.Node {
	if f == nil || wanted[f.place] == nil {
		return root
	}
	return compose.Filter(root, f.test(wanted[f.place]))
}

// keyOf picks the wanted column that best tells rows apart, and that an edit is least likely to change. It gives -1 if none will do.
func keyOf(sym *symptom.Symptom, sources []*profile.Column) int {
	best, most := -1, 0
	for i, j := range sym.Pair {
		if slices.Contains(sym.Amiss, i) || !profile.Plain(sym.Wanted.Columns[i].Type) || !profile.Alike(sym.Wanted.Columns[i].Type, sym.Got.Columns[j].Type) {
			continue
		}
		n := len(sym.Wanted.Values[i].Distinct) + len(sym.Got.Values[j].Distinct)
		if sources[j] != nil {
			n *= 1000
		}
		if n > most {
			best, most = i, n
		}
	}
	return best
}

// focusOn looks at the first few values that each of some plans has in the column at a place. The plans have the wanted columns.
func (s *searcher) focusOn(name string, place, few int, plans ...plan.Node) (*focus, error) {
	f := &focus{name: name, place: place}
	firsts := lists.Map(plans, func(root plan.Node) plan.Node {
		value := plan.Visible(root.Columns())[place].Ref()
		distinct, _, _ := compose.Group(compose.Filter(root, plan.Must(plan.OpIsNotNull, value)), []*plan.Expr{value})
		return compose.Limit(distinct, int64(few), 0)
	})
	results, err := s.query.Session().Together(s.ctx, firsts)
	for i, rows := range results {
		for _, row := range rows {
			f.values = append(f.values, plan.Literal(row[0], firsts[i].Columns()[0].Type))
		}
	}
	if len(f.values) == 0 {
		return nil, err
	}
	return f, err
}

// slice holds, of each large table, the rows that the focus reaches along the query's joins. It gives that up again unless the query
// then has the same rows in focus, as it has not where a limit or a subquery looks at the others.
func (s *searcher) slice(print uint64) {
	if s.staged() {
		return
	}
	sources := s.data.Sources(s.root)
	s.pairs = s.data.Rows(s.root)
	columns := plan.Visible(s.root.Columns())
	key := columns[slices.IndexFunc(columns, func(c plan.Column) bool { return c.Name == s.focus.name })]
	var links [][2]*profile.Column
	for _, join := range plan.Find[*plan.Join](s.root) {
		for _, e := range plan.Conjuncts(plan.And(join.Conditions...)) {
			if e.Op == plan.OpEq {
				links = append(links, [2]*profile.Column{sources.Of(e.Args[0].Uncast()), sources.Of(e.Args[1].Uncast())})
			}
		}
	}
	s.data.Slice(sources.Of(key.Ref()), lists.Map(s.focus.values, func(e *plan.Expr) any { return e.Value }), links)
	if s.data.Holds(s.root) {
		if rows, whole, err := s.result(s.root); err == nil && whole && rows.Print() == print {
			return
		}
	}
	s.data.Unslice()
}
