package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// maxSteps bounds the work of one compilation. Lists within lists and descendant edges multiply a pattern's size.
const maxSteps = 50_000

var errTooLarge = errors.New("the pattern is too intricate for this schema; use fewer lists within lists and fewer descendant edges")

// Question is a pattern fitted to a result's columns.
type Question struct {
	// Condition is true for the rows that match, and false or NULL for the others.
	Condition *plan.Expr
	// Clues are the values that every matching row holds.
	Clues []Clue
}

// Clue is a value that the pattern asks for at one place.
type Clue struct {
	Column plan.Column
	Path   []string // from the column down: a field's name, or "" for the members of a list
	Value  *plan.Expr
	node   *node
}

// String writes the clue's condition as the pattern does.
func (c Clue) String() string { return c.node.String() }

// Test applies the clue's condition to another value. It fails if that value's type does not fit.
func (c Clue) Test(value *plan.Expr) (*plan.Expr, error) { return test(c.node, value) }

// Compile fits the pattern to the columns of a result.
func (t *Tree) Compile(columns []plan.Column) (*Question, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	c := &compiler{columns: plan.Visible(columns)}
	condition, err := c.match(t.root, place{certain: true})
	if err != nil {
		return nil, t.explain(err)
	}
	return &Question{Condition: condition, Clues: c.clues}, nil
}

type compiler struct {
	columns []plan.Column
	clues   []Clue
	steps   int
}

// place is a value inside the row, or the row itself if value is nil.
type place struct {
	value   *plan.Expr
	column  plan.Column
	path    []string
	certain bool // the pattern cannot match unless it matches here
}

func (p place) down(step string, value *plan.Expr) place {
	p.value, p.path = value, append(slices.Clone(p.path), step)
	return p
}

func (p place) uncertain() place {
	p.certain = false
	return p
}

func (p place) String() string {
	steps := slices.DeleteFunc(append([]string{p.column.Name}, p.path...), func(step string) bool { return step == "" })
	if len(p.path) > 0 && p.path[len(p.path)-1] == "" {
		return fmt.Sprintf("a member of %q", strings.Join(steps, "."))
	}
	return fmt.Sprintf("%q", strings.Join(steps, "."))
}

// fields returns the places that one edge leads to, and their names.
func (c *compiler) fields(p place) (names []string, places []place) {
	if p.value == nil {
		for _, column := range c.columns {
			names, places = append(names, column.Name), append(places, place{value: column.Ref(), column: column, certain: p.certain})
		}
		return names, places
	}
	for i, f := range p.value.Type.Fields {
		names, places = append(names, f.Name), append(places, p.down(f.Name, plan.Part(p.value, i)))
	}
	return names, places
}

func (c *compiler) match(n *node, p place) (*plan.Expr, error) {
	if c.steps++; c.steps > maxSteps {
		return nil, errTooLarge
	}
	switch n.form {
	case anything:
		return plan.Bool(true), nil
	case written:
		return n.bound(c.columns)
	case record:
		if err := fitsRecord(n, p); err != nil {
			return nil, err
		}
		parts, err := c.matchEach(n.parts, p)
		return plan.And(parts...), err
	case allOf:
		parts, err := c.matchEach(n.parts, p)
		return plan.And(parts...), err
	case oneOf:
		parts, err := c.matchEach(n.parts, p.uncertain())
		return plan.Or(parts...), err
	case negated:
		return c.negation(n.parts[0], p.uncertain())
	case edge:
		if n.descendant {
			return c.descendant(n, p.uncertain())
		}
		return c.child(n, p)
	case list, counted:
		if plan.Member(p.value.Type) == nil {
			return nil, mistakef(n.at, "%s is %s, not a list", p, p.value.Type.Brief())
		}
		if n.form == list {
			return c.list(n, p)
		}
		count, err := c.count(p.uncertain(), n.parts[0])
		if err != nil {
			return nil, err
		}
		return bound(n, plan.Must(plan.OpCoalesce, count, plan.Int(0)))
	case measured:
		length, err := plan.Call("length", p.value)
		if err != nil {
			return nil, mistakef(n.at, "%s is %s, which has no length", p, p.value.Type.Brief())
		}
		return bound(n, length)
	default:
		return c.scalar(n, p)
	}
}

func (c *compiler) matchEach(nodes []*node, p place) ([]*plan.Expr, error) {
	return lists.TryMap(nodes, func(n *node) (*plan.Expr, error) { return c.match(n, p) })
}

func fitsRecord(n *node, p place) error {
	if p.value == nil || !slices.ContainsFunc(n.parts, func(e *node) bool { return !e.descendant }) && p.value.Type.Nested() {
		return nil
	}
	switch t := p.value.Type; t.Kind {
	case types.KindStruct, types.KindMap, types.KindNull:
		return nil
	case types.KindList:
		return mistakef(n.at, "%s is a list; write [%s, *] for a member that matches", p, n)
	default:
		return mistakef(n.at, "%s is %s, so it has no fields", p, t)
	}
}

// negation keeps SQL's rule for a scalar, that NULL satisfies neither a test nor its opposite. A struct or a list
// simply matches or does not.
func (c *compiler) negation(n *node, p place) (*plan.Expr, error) {
	condition, err := c.match(n, p)
	if err != nil {
		return nil, err
	}
	if p.value.Type.Nested() {
		condition = plan.Must(plan.OpCoalesce, condition, plan.Bool(false))
	}
	return plan.Must(plan.OpNot, condition), nil
}

func (c *compiler) child(n *node, p place) (*plan.Expr, error) {
	if p.value != nil && p.value.Type.Kind != types.KindStruct {
		value, err := plan.Field(p.value, n.name)
		if p.value.Type.Kind == types.KindMap && err != nil {
			var key *plan.Expr
			if key, err = plan.ParseLiteral(n.name, p.value.Type.Key); err == nil {
				value, err = plan.Call("element", p.value, key)
			}
		}
		if err != nil {
			return nil, &mistake{at: n.at, err: err}
		}
		return c.match(n.parts[0], p.uncertain().down(n.name, value))
	}
	names, places := c.fields(p)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, n.name) }); i >= 0 {
		return c.match(n.parts[0], places[i])
	}
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: places[i].value.Type}
	}
	if paths := plan.Paths("", fields); len(paths) > len(names) {
		if _, near := nearest.Name(n.name, paths); near {
			names = paths
		}
	}
	if p.value == nil {
		return nil, mistakef(n.at, "the result has no column %q%s", n.name, nearest.Hint(n.name, names))
	}
	return nil, mistakef(n.at, "%s has no field %q%s", p, n.name, nearest.Hint(n.name, names))
}

// descendant matches wherever an attribute of the name lies below. One whose type does not fit cannot match, and is an
// error only if all are so.
func (c *compiler) descendant(n *node, from place) (*plan.Expr, error) {
	var seen []string
	var unfit error
	fitted := false
	var search func(p place) *plan.Expr
	search = func(p place) *plan.Expr {
		if c.steps++; c.steps > maxSteps {
			return plan.Bool(false)
		}
		if p.value != nil && p.value.Type.Elem != nil {
			members := p.value
			if members.Type.Kind == types.KindMap {
				members = plan.Must("map_values", members)
			}
			member := plan.NewColumn("member", members.Type.Elem)
			if inside := search(p.down("", member.Ref())); !inside.Is(false) {
				return plan.Must(plan.OpGe, plan.CountMembers(members, member, inside), plan.Int(1))
			}
			return plan.Bool(false)
		}
		var found []*plan.Expr
		names, places := c.fields(p)
		seen = append(seen, names...)
		for i, name := range names {
			if strings.EqualFold(name, n.name) {
				if condition, err := c.match(n.parts[0], places[i]); err != nil {
					unfit = err
				} else {
					found, fitted = append(found, condition), true
				}
			}
			found = append(found, search(places[i]))
		}
		return plan.Or(found...)
	}
	condition := search(from)
	switch {
	case c.steps > maxSteps:
		return nil, errTooLarge
	case fitted:
		return condition, nil
	case unfit != nil:
		return nil, unfit
	default:
		return nil, mistakef(n.at, "no attribute at any depth is named %q%s", n.name, nearest.Hint(n.name, seen))
	}
}
