// Package declare plans the calls that say what may vary, and finds them again in a plan.
//
// Read declare.go first. A declaration changes nothing for a plain query. Parameterize is a projection in which
// variables read as their defaults. Choice and Optional are filters whose whole condition is a variable that reads as
// true.
package declare

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Declaration is a node that declares variables.
type Declaration struct {
	plan.Node
	Kind  provenance.Kind
	Input plan.Node
	// Expr is the new value of a parameterized column, or else the variable, with its key as its arguments.
	Expr *plan.Expr
	// Index is the position of the column that a parameterization or a choice changes.
	Index int
	// Cell and Domain are the path that a choice changes, and its values if the user gave any.
	Cell   *plan.Expr
	Domain []any
}

// Of returns the declaration that a node is, or nil.
func Of(node plan.Node) *Declaration {
	if n, ok := node.(*plan.Project); ok {
		for i, item := range n.Items {
			if compose.Varies(item.Expr) {
				return &Declaration{Node: n, Kind: provenance.Value, Input: n.Input, Expr: item.Expr, Index: i}
			}
		}
	}
	if n, ok := node.(*plan.Filter); ok && n.Condition.Op == plan.OpVariable {
		v := n.Condition
		if n.Origin().Kind == "Optional" {
			return &Declaration{Node: n, Kind: provenance.Row, Input: n.Input, Expr: v, Index: -1}
		}
		d := &Declaration{Node: n, Kind: provenance.Choice, Input: n.Input, Expr: marker(v.Name, v.Args[2:]), Cell: v.Args[0]}
		d.Index = indexOf(n.Input, d.Cell)
		d.Domain, _ = v.Args[1].Value.([]any)
		return d
	}
	return nil
}

// All lists a plan's declarations, each after those below it.
func All(root plan.Node) []*Declaration {
	var all []*Declaration
	for node := range plan.Nodes(root) {
		if d := Of(node); d != nil {
			all = append(all, d)
		}
	}
	return all
}

func marker(family string, args []*plan.Expr) *plan.Expr {
	return plan.Variable(family, args, true, types.Bool)
}

func indexOf(input plan.Node, path *plan.Expr) int {
	root, _, _ := path.Path()
	return plan.Index(input.Columns(), root.Column)
}

// KeyPart describes one part of a key, with the name by which a scenario's condition can refer to it. Conditions see the
// declaration's result, so a part that is itself the parameterized value gets no name.
func (d *Declaration) KeyPart(e *plan.Expr) provenance.KeyPart {
	part := provenance.KeyPart{Type: e.Type}
	root, fields, isPath := e.Path()
	if call, ok := d.Origin().Call.(*lazy.Frame); ok && d.Kind == provenance.Value {
		target := pathOf(&bind.Scope{Columns: d.Input.Columns()}, call.Call().Texts[0])
		isPath = isPath && !strings.EqualFold(target[len(target)-1], e.Name)
	}
	switch i := indexOf(d.Input, e); {
	case isPath && len(fields) == 1:
		part.Name, part.Qualifier, part.Qualified = e.Name, root.Name, true
	case isPath && len(fields) == 0 && i >= 0:
		c := d.Input.Columns()[i]
		part.Name, part.Qualifier, part.Qualified = c.Name, c.Table, c.Hidden
	}
	return part
}

// Filter plans a choice or an optional row from the declaration's fields.
func (d *Declaration) Filter(origin plan.Origin) (plan.Node, error) {
	v := d.Expr
	if d.Kind == provenance.Choice {
		domain := compose.Null(types.ListOf(d.Cell.Type))
		if len(d.Domain) > 0 {
			domain = plan.Literal(d.Domain, domain.Type)
		}
		v = marker(v.Name, append([]*plan.Expr{d.Cell, domain}, v.Args...))
	}
	return plan.NewFilter(origin, d.Input, v)
}

// Use is one place where an expression has a variable.
type Use struct {
	Variable *plan.Expr
	// Within are the calls over lists in whose functions it stands, outermost first. Functions of several parameters are left
	// out, since no key can read those.
	Within []*plan.Expr
}

// Uses lists the variables of an expression.
func Uses(e *plan.Expr) []Use {
	if e.Op == plan.OpVariable {
		return []Use{{Variable: e}}
	}
	var uses []Use
	for _, arg := range e.Args {
		for _, use := range Uses(arg) {
			if arg.Op == plan.OpLambda && e.Op != plan.OpLambda && arg.Args[0].Op != plan.OpLambda {
				use.Within = append([]*plan.Expr{e}, use.Within...)
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// Open gives the input one row for each list member that the use stands in. The members map the parameters of those
// lists' functions to columns.
func (u Use) Open(input plan.Node) (opened plan.Node, members map[plan.ID]*plan.Expr) {
	members = map[plan.ID]*plan.Expr{}
	for _, call := range u.Within {
		input, members[call.Args[1].Column] = compose.Explode(input, compose.Substitute(call.Args[0], members), false)
	}
	return input, members
}

// Keys gives the input one row for each time that the variable is read, and returns its key there.
func (u Use) Keys(input plan.Node) (plan.Node, []*plan.Expr) {
	opened, members := u.Open(input)
	return opened, compose.Substitute(u.Variable, members).Args
}

// Fixed reports whether the data alone decides which variables the use reads, so that no other variable affects its key.
func (u Use) Fixed() bool {
	return !slices.ContainsFunc(u.Variable.Args, compose.Varies) &&
		!slices.ContainsFunc(u.Within, func(call *plan.Expr) bool { return compose.Varies(call.Args[0]) })
}

// WithField returns a struct with another value at the end of a path of fields. A NULL struct stays NULL.
func WithField(whole *plan.Expr, path []string, value *plan.Expr) *plan.Expr {
	if len(path) == 0 {
		return value
	}
	var names []string
	var values []*plan.Expr
	for _, f := range whole.Type.Fields {
		field := compose.Field(whole, f.Name)
		if strings.EqualFold(f.Name, path[0]) {
			field = WithField(field, path[1:], value)
		}
		names, values = append(names, f.Name), append(values, field)
	}
	packed, _ := plan.Struct(names, values) // the names are those of a struct
	return compose.When(plan.Must(plan.OpIsNotNull, whole), packed)
}
