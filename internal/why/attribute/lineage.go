// Package attribute knows which input attribute each column holds, and which other attributes could stand for it.
//
// Read lineage.go first, then finder.go. alternatives.go lists the alternatives to an attribute, from the groups that the
// user gave (given.go) and from those that look alike (discover.go). swaps.go puts one in the attribute's place. evidence.go
// looks for the pattern's values in the data.
package attribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// members is the step of a path that goes from a list to its members.
const members = ""

// Attribute is a column of an input, or a field or the list members inside one.
type Attribute struct {
	Scan *plan.Scan
	Path []string
	Type *types.Type
}

// key is equal for the same place in two scans of one source.
type key struct {
	source source.Source
	path   string
}

func (a Attribute) key() key {
	return key{a.Scan.Source, strings.ToLower(strings.Join(a.Path, "\x00"))}
}

// names is the path as users write it, with no steps for lists.
func (a Attribute) names() []string {
	return slices.DeleteFunc(slices.Clone(a.Path), func(step string) bool { return step == members })
}

func (a Attribute) String() string { return strings.Join(a.names(), ".") }

// below goes down some steps. A step that the type lacks leads to a place that is always NULL.
func (a Attribute) below(steps ...string) Attribute {
	a.Path = slices.Concat(a.Path, steps)
	for _, step := range steps {
		f, ok := a.Type.Field(step)
		switch {
		case step == members && a.Type.Kind == types.KindList:
			a.Type = a.Type.Elem
		case ok:
			a.Type = f.Type
		default:
			a.Type = types.Null
		}
	}
	return a
}

// within lists the attribute and all those inside it.
func (a Attribute) within() []Attribute {
	all := []Attribute{a}
	if a.Type.Kind == types.KindList {
		all = append(all, a.below(members).within()...)
	}
	for _, f := range a.Type.Fields {
		all = append(all, Attribute{a.Scan, append(slices.Clone(a.Path), f.Name), f.Type}.within()...)
	}
	return all
}

// attributesOf lists every attribute of a scan, in the schema's order.
func attributesOf(scan *plan.Scan) []Attribute {
	var all []Attribute
	for _, c := range scan.Columns() {
		all = append(all, Attribute{scan, []string{c.Name}, c.Type}.within()...)
	}
	return all
}

// lineage records how each column of a plan is made.
type lineage struct {
	scans    []*plan.Scan // one for each source
	read     map[plan.ID]Attribute
	computed map[plan.ID][]*plan.Expr
	exploded map[plan.ID]*plan.Expr
}

func newLineage(root plan.Node) *lineage {
	l := &lineage{read: map[plan.ID]Attribute{}, computed: map[plan.ID][]*plan.Expr{}, exploded: map[plan.ID]*plan.Expr{}}
	for node := range plan.Nodes(root) {
		for _, item := range node.Properties().Computes {
			if item.Expr.Column != item.ID {
				l.computed[item.ID] = []*plan.Expr{item.Expr}
			}
		}
		if n, ok := node.(*plan.Explode); ok {
			l.exploded[n.Member.ID] = n.List
		}
		if plan.Is[*plan.Union](node) {
			for _, input := range node.Inputs() {
				for i, c := range node.Columns() {
					l.computed[c.ID] = append(l.computed[c.ID], input.Columns()[i].Ref())
				}
			}
		}
	}
	for _, n := range plan.Find[*plan.Scan](root) {
		if !slices.ContainsFunc(l.scans, func(scan *plan.Scan) bool { return scan.Source == n.Source }) {
			l.scans = append(l.scans, n)
		}
		for _, c := range n.Columns() {
			l.read[c.ID] = Attribute{n, []string{c.Name}, c.Type}
		}
	}
	return l
}

// picking lists the aggregates and window functions that give one of the values of their first argument.
var picking = []plan.Op{"first", "last", "any_value", "arg_min", "arg_max", "mode", "first_value", "last_value", "nth_value"}

// origins lists the attributes whose values reach a place inside an expression unchanged. It is empty if a value there
// can also be computed.
func (l *lineage) origins(e *plan.Expr, steps ...string) []Attribute {
	var from []*plan.Expr
	switch {
	case e.Op == plan.OpField:
		return l.origins(e.Args[0], append([]string{e.Name}, steps...)...)
	case e.Op == plan.OpStruct && len(steps) > 0:
		if i := slices.IndexFunc(e.Type.Fields, func(f types.Field) bool { return strings.EqualFold(f.Name, steps[0]) }); i >= 0 {
			return l.origins(e.Args[i], steps[1:]...)
		}
	case e.Op == plan.OpList && len(steps) > 0:
		return l.origins(e.Args[0], steps[1:]...)
	case e.Op == plan.OpCoalesce || e.Op == plan.OpMin || e.Op == plan.OpMax || e.Implicit:
		from = e.Args
	case slices.Contains(picking, e.Op):
		from = e.Args[:1]
	case e.Op == "lag" || e.Op == "lead":
		from = slices.Delete(slices.Clone(e.Operands()), 1, min(2, len(e.Operands()))) // the value, and its default
	case e.Op != plan.OpColumn:
	case l.exploded[e.Column] != nil:
		return l.origins(l.exploded[e.Column], append([]string{members}, steps...)...)
	case l.computed[e.Column] != nil:
		from = l.computed[e.Column]
	default:
		if a, ok := l.read[e.Column]; ok {
			return []Attribute{a.below(steps...)}
		}
	}
	var all []Attribute
	for i, part := range from {
		if slices.ContainsFunc(from[:i], func(earlier *plan.Expr) bool { return earlier.Key() == part.Key() }) {
			continue
		}
		some := l.origins(part, steps...)
		if len(some) == 0 {
			return nil
		}
		for _, a := range some {
			if !slices.ContainsFunc(all, func(b Attribute) bool { return a.Scan == b.Scan && a.key() == b.key() }) {
				all = append(all, a)
			}
		}
	}
	return all
}

// Picked reports whether the expression is a column that an earlier operator made from an attribute of its own choosing,
// and gave another name.
func (l *lineage) Picked(e *plan.Expr) bool {
	made := l.computed[e.Column]
	if e.Op != plan.OpColumn || len(made) != 1 {
		return false
	}
	_, _, isPath := made[0].Path()
	return isPath && (made[0].Span.Known() && !made[0].Naming && !made[0].Lifted || l.Picked(made[0]))
}

// IsRank reports whether an expression holds a row's rank in a window, counted from 1.
func (l *lineage) IsRank(e *plan.Expr) bool {
	if made := l.computed[e.Column]; e.Op == plan.OpColumn && len(made) == 1 {
		return l.IsRank(made[0])
	}
	return e.Op == plan.OpRowNumber || e.Op == "rank" || e.Op == "dense_rank"
}

// Totals lists the aggregates' columns that a column is computed from.
func (l *lineage) Totals(column plan.ID) (totals []plan.ID) {
	seen := plan.Set{}
	var visit func(plan.ID)
	visit = func(id plan.ID) {
		if seen[id] {
			return
		}
		seen[id] = true
		from := l.computed[id]
		if list := l.exploded[id]; list != nil {
			from = []*plan.Expr{list}
		}
		for _, e := range from {
			if plan.IsAggregate(e) && !e.Type.Nested() {
				totals = append(totals, id)
			}
			for _, read := range e.Reads() {
				visit(read)
			}
		}
	}
	visit(column)
	return totals
}

// Where names an attribute with its input, for a message.
func (a Attribute) Where() string {
	if origin := a.Scan.Origin(); origin.Kind == "Read" {
		return fmt.Sprintf("%s in %s", a, origin.Text)
	}
	if a.Scan.Origin().Label == "Values" {
		return fmt.Sprintf("%s in VALUES", a)
	}
	return fmt.Sprintf("%s in the rows given to From", a)
}
