package planner

// This file turns unnest into Explode, in FROM and in the select list.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func isUnnest(e *syntax.Expr) bool {
	return e.Class == "FUNCTION" && (strings.EqualFold(e.Function, "unnest") || strings.EqualFold(e.Function, "unlist"))
}

// listOf binds the argument of a call of unnest.
func (p *planner) listOf(call *syntax.Expr, binder func(*syntax.Expr) (*plan.Expr, error)) (*plan.Expr, error) {
	plain := call.Schema == "" && !call.Distinct && call.Filter == nil && len(call.OrderBy.Orders) == 0 && !call.Export
	if !plain || len(call.Children) != 1 || call.Children[0].Alias != "" {
		return nil, refuse(call.Span, "unnest of anything but one list, with no options,", "unnest one level at a time")
	}
	list, err := binder(call.Children[0])
	if err != nil || plan.Member(list.Type) != nil {
		return list, err
	}
	try := map[types.Kind]string{types.KindStruct: "; write name.* for its fields", types.KindMap: "; unnest its map_entries"}
	return nil, syntax.Errorf(call.Span, "%s is %s, not a list%s", list.Describe(), list.Type.Brief(), try[list.Type.Kind])
}

// unnest explodes the part that holds the list. The join is nil where the call starts an entry.
func (f *from) unnest(t, join *syntax.Table) error {
	switch {
	case !isUnnest(t.Function):
		return f.refuse(t.At, fmt.Sprintf("the table function %s", t.Function.Function), "pass a table, made with Read or From")
	case t.Ordinality == "WITH_ORDINALITY":
		return f.refuse(f.text.Forward(t.At, "WITH"), "WITH ORDINALITY", "")
	case len(t.Columns) > 1:
		return syntax.Errorf(f.token(t.At), "unnest gives one column, but %d names are given for it", len(t.Columns))
	case join != nil && (join.Form == "NATURAL" || len(join.Using) > 0):
		return f.refuse(join.At, "a join with unnest on shared names", "use ON")
	case join != nil && join.Join != "INNER" && join.Join != "LEFT":
		return f.refuse(join.At, join.Join+" JOIN with unnest", "")
	case join != nil && join.Join == "LEFT" && !f.isTrue(join.Condition):
		return refuse(join.Condition.Span, "LEFT JOIN with unnest on any condition but true", "unnest a list_filter of the list")
	}
	list, err := f.listOf(t.Function, func(e *syntax.Expr) (*plan.Expr, error) { return f.bind(e, nil) })
	if err != nil {
		return err
	}
	i, err := f.holder(list, t.At)
	if err != nil {
		return err
	}
	alias := cmp.Or(t.Alias, "unnest")
	name := alias
	if len(t.Columns) > 0 {
		name = t.Columns[0]
	}
	outer := join != nil && join.Join == "LEFT"
	explode, err := plan.NewExplode(f.explodeOrigin(t, join, outer), f.parts[i].node, list, alias, name, outer)
	if err != nil {
		return syntax.At(t.Function.Span, err)
	}
	if t.Alias != "" && len(t.Columns) == 0 {
		f.unnamed = append(f.unnamed, explode.Member)
	}
	f.parts[i].node, f.entry = explode, append(slices.Clone(f.entry), explode.Member)
	if join == nil || join.Condition == nil || f.isTrue(join.Condition) {
		return nil
	}
	condition, err := f.bind(join.Condition, nil)
	if err != nil {
		return err
	}
	if i, err = f.gather(append(condition.Reads(), explode.Member.ID)); err != nil {
		return err
	}
	f.parts[i].node, err = bind.Filters(f.step.Origin("Where", ""), f.text, f.parts[i].node, plan.Conjuncts(condition))
	return err
}

// takesStructs lists the functions that DuckDB computes for a struct too.
var takesStructs = []plan.Op{
	plan.OpIsNull, plan.OpIsNotNull, plan.OpCast, plan.OpTryCast, plan.OpStruct, plan.OpLambda, plan.OpCase, plan.OpCoalesce,
	plan.OpCount, plan.OpMin, plan.OpMax, plan.OpList, "list_value", "concat", "concat_ws", "||", "try", "greatest", "least",
}

// checkMembers refuses the m of unnest(l) AS m if DuckDB would give it another value. To DuckDB that m is a table, and as a value a
// struct around the member. If one use takes no struct, as m.name and m > 1 do not, the query can mean only the member.
func (p *planner) checkMembers(root plan.Node) error {
	isMember, meant := plan.SetOf(p.unnamed...), false
	var doubtful *plan.Expr
	var check func(e *plan.Expr, structFits bool)
	check = func(e *plan.Expr, structFits bool) {
		if e.Op == plan.OpColumn && isMember[e.Column] {
			if meant = meant || !structFits; e.Span.Known() {
				doubtful = e
			}
		}
		allMembers := e.Type.Kind == types.KindBool && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !isMember[arg.Uncast().Column] })
		for _, arg := range e.Args {
			check(arg.Uncast(), allMembers || slices.Contains(takesStructs, e.Op))
		}
	}
	for node := range plan.Nodes(root) {
		for _, e := range node.Exprs() {
			check(e, true)
		}
	}
	if meant || doubtful == nil {
		return nil
	}
	return syntax.Errorf(doubtful.Span, "to DuckDB, %s is a table here and not the list's member; name the member, as in unnest(...) AS t(%[1]s)",
		quote.Path(doubtful.Name))
}

// holder returns the part to explode. A constant list goes with the entry in hand, or else makes a part of its own.
func (f *from) holder(list *plan.Expr, at int) (int, error) {
	reads := slices.DeleteFunc(list.Reads(), plan.ID.IsParameter)
	if len(reads) == 0 {
		reads = idsOf(f.entry)
	}
	i, err := f.gather(reads)
	if i < 0 {
		i, f.parts = len(f.parts), append(f.parts, part{oneRow(), at})
	}
	return i, err
}

func (f *from) isTrue(condition *syntax.Expr) bool {
	return strings.EqualFold(f.text.Of(condition.Span), "true")
}

// explodeOrigin has the call and its alias as its text. Its span also covers the comma or the join that brings the call
// in, and any ON true, so that a repair can put a LEFT JOIN in its place.
func (f *from) explodeOrigin(t, join *syntax.Table, outer bool) plan.Origin {
	first, last := t.At, f.text.Last(f.text.Call(t.Function))
	if t.Alias != "" {
		if last++; f.text.Key(last) == "AS" {
			last++
		}
		if len(t.Columns) > 0 && f.text.Key(last+1) == "(" {
			last = f.text.Tokens[last+1].Pair
		}
	}
	if f.text.Key(first-1) == ":" { // the alias comes first
		first, last = first-2, f.text.Last(f.text.Call(t.Function))
	}
	origin := f.origin("Explode", "", f.text.Between(first, last))
	if outer {
		origin.Label = "ExplodeOuter"
	}
	if f.text.Key(first-1) == "LATERAL" {
		first--
	}
	switch f.text.Key(first - 1) {
	case ",":
		first--
	case "JOIN":
		first = f.text.StartOfJoin(first - 1)
	}
	if join != nil && join.Condition != nil && f.isTrue(join.Condition) && f.text.First(join.Condition.Span) == last+2 {
		last += 2
	}
	origin.Span = f.text.Between(first, last)
	return origin
}

// unnesting is the one list that a select list unnests.
type unnesting struct {
	list   *plan.Expr
	member plan.Column // stands for the member until there is an Explode
	span   plan.Span
}

// unnest binds a call of unnest in the select list.
func (b *block) unnest(s *bind.Scope, call *syntax.Expr) (*plan.Expr, error) {
	list, err := b.listOf(call, s.Expr)
	if err != nil {
		return nil, err
	}
	if b.unnesting == nil {
		b.unnesting = &unnesting{list: list, member: plan.NewColumn("unnest", plan.Member(list.Type)), span: b.text.Call(call)}
	}
	if list.Key() != b.unnesting.list.Key() {
		return nil, refuse(call.Span, "unnest of a second list in one select list", "unnest in FROM")
	}
	return bind.StandIn(b.unnesting.member, call.Span), nil
}

// unnests reports whether the expression reads the member that the select list unnests.
func (b *block) unnests(e *plan.Expr) bool {
	return b.unnesting != nil && slices.Contains(e.Reads(), b.unnesting.member.ID)
}

// explode adds the Explode of the select list, and points the expressions at its member.
func (b *block) explode(exprs []**plan.Expr) error {
	u := b.unnesting
	explode, err := plan.NewExplode(b.origin("Explode", "", u.span), b.node, u.list, "", u.member.Name, false)
	if err != nil {
		return syntax.At(u.span, err)
	}
	b.node = explode
	for _, e := range exprs {
		*e, err = (*e).Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
			if part.Op != plan.OpColumn || part.Column != u.member.ID {
				return nil, nil
			}
			return bind.StandIn(explode.Member, part.Span), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
