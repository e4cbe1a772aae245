package planner

// This file plans the table functions that give the members of a list, such as unnest and range.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// functionOf returns the name of a table function in lower case, or nothing for another table.
func functionOf(t *syntax.Table) string {
	if t.Function == nil {
		return ""
	}
	return strings.ToLower(t.Function.Function)
}

// listers maps the table functions other than unnest to the functions that list their rows.
var listers = map[string]plan.Op{
	"range": plan.OpRange, "generate_series": plan.OpSeries, "json_each": plan.OpJSONEach, "json_tree": plan.OpJSONTree,
}

func isSeries(t *syntax.Table) bool {
	return listers[functionOf(t)] == plan.OpRange || listers[functionOf(t)] == plan.OpSeries
}

// expands reports whether a table is a function that can be planned as an Explode of the rows to its left. Any other is a table
// of its own. The join is nil where the table starts an entry.
func (f *from) expands(t, join *syntax.Table) bool {
	switch exprs := t.Exprs(); {
	case t.Sample != nil || hasClass(exprs, "SUBQUERY") || functionOf(t) != "unnest" && (listers[functionOf(t)] == "" || !readsTables(exprs)):
		return false
	case join == nil || join.Form == "CROSS":
		return true
	case join.Form != "REGULAR" || join.Condition == nil || hasClass(join.Exprs(), "SUBQUERY"):
		return false
	default:
		return join.Join == "INNER" || join.Join == "LEFT" && f.isTrue(join.Condition)
	}
}

// expand explodes the part that holds the function's arguments.
func (f *from) expand(t, join *syntax.Table) error {
	args, err := lists.TryMap(t.Function.Children, func(e *syntax.Expr) (*plan.Expr, error) { return f.bind(e, nil) })
	if err != nil {
		return err
	}
	i, err := f.holder(args, t.At)
	if err != nil {
		return err
	}
	outer := join != nil && join.Join == "LEFT"
	node, added, err := f.members(f.explodeOrigin(t, join, outer), t, f.parts[i].node, args, outer)
	if err != nil {
		return err
	}
	f.parts[i].node, f.entry = node, slices.Concat(f.entry, added)
	if join == nil || join.Condition == nil || f.isTrue(join.Condition) {
		return nil
	}
	condition, err := f.bind(join.Condition, nil)
	if err != nil {
		return err
	}
	if i, err = f.gather(append(condition.Reads(), added[0].ID)); err != nil {
		return err
	}
	f.parts[i].node, err = bind.Filters(f.step.Origin("Where", ""), f.text, f.parts[i].node, plan.Conjuncts(condition))
	return err
}

// function plans a table function as a table of its own. Arguments that read other tables are computed by a SELECT.
func (p *planner) function(t *syntax.Table, e env) (plan.Node, error) {
	if name := functionOf(t); name != "unnest" && listers[name] == "" {
		return nil, p.refuse(t.At, "the table function "+name, "pass a table, made with Read or From")
	}
	var input plan.Node
	var args []*plan.Expr
	var err error
	if written := t.Function.Children; readsTables(written) {
		names := make([]string, len(written))
		for i := range names {
			names[i] = "argument " + strconv.Itoa(i+1)
		}
		if input, err = p.query(selecting(written, names, t.At), e); err == nil {
			args = plan.Refs(plan.Visible(input.Columns()))
		}
	} else {
		args, err = (&bind.Scope{Args: p.step.Args}).Exprs(written...)
	}
	if err != nil {
		return nil, err
	}
	span := p.text.Call(t.Function)
	node, added, err := p.members(p.origin("Generate", "", span), t, input, args, false)
	if err != nil {
		return nil, err
	}
	return plan.NewProject(plan.Origin{}, node, plan.Keep(added...))
}

// members repeats each row of the input, if there is one, for each row of a function. It also returns the columns that it adds.
func (p *planner) members(origin plan.Origin, t *syntax.Table, input plan.Node, args []*plan.Expr, outer bool) (plan.Node, []plan.Column, error) {
	span, alias := p.text.Call(t.Function), cmp.Or(t.Alias, functionOf(t))
	list, err := listOf(t, args)
	if err != nil {
		return nil, nil, syntax.At(span, err)
	}
	names, ofFields := []string{functionOf(t)}, plan.ListsJSON(list)
	if ofFields {
		names = lists.Map(list.Type.Elem.Fields, func(f types.Field) string { return f.Name })
	}
	if t.Ordinality == "WITH_ORDINALITY" {
		names = append(names, "ordinality")
	}
	if len(t.Columns) > len(names) {
		return nil, nil, syntax.Errorf(p.token(t.At), "%d names are given for the columns of %s, which has %d", len(t.Columns), functionOf(t), len(names))
	}
	copy(names, t.Columns)
	if input == nil && !isSeries(t) {
		input = oneRow()
	}
	if !isSeries(t) && len(names) == 1 {
		unnamed := t.Alias != "" && len(t.Columns) == 0 && !p.namesUnnest()
		if unnamed {
			names[0] = alias
		}
		explode, err := plan.NewExplode(origin, input, list, alias, names[0], outer)
		if err != nil {
			return nil, nil, syntax.At(span, err)
		}
		if unnamed {
			p.unnamed = append(p.unnamed, explode.Member)
		}
		return explode, []plan.Column{explode.Member}, nil
	}
	node, member, index, err := numbered(origin, input, list, outer)
	if err != nil {
		return nil, nil, syntax.At(span, err)
	}
	var items []plan.Item
	if input != nil {
		items = plan.Keep(input.Columns()...)
	}
	values := []*plan.Expr{member}
	if ofFields {
		values = lists.Map(member.Type.Fields, func(f types.Field) *plan.Expr { return compose.Field(member, f.Name) })
	}
	for i, value := range append(values, plan.Must(plan.OpAdd, index, plan.Int(1)))[:len(names)] {
		items = append(items, plan.Compute(names[i], value))
		items[len(items)-1].Table = alias
	}
	if node, err = plan.NewProject(origin, node, items); err != nil {
		return nil, nil, syntax.At(span, err)
	}
	return node, node.Columns()[len(items)-len(names):], nil
}

// listOf returns the list whose members a table function gives.
func listOf(t *syntax.Table, args []*plan.Expr) (*plan.Expr, error) {
	switch {
	case slices.ContainsFunc(t.Function.Children, func(arg *syntax.Expr) bool { return arg.Alias != "" }):
		return nil, fmt.Errorf("%s takes no options in FROM", functionOf(t))
	case listers[functionOf(t)] != "":
		if !isSeries(t) && len(args) == 1 {
			args = append(args, plan.Text("$"))
		}
		return plan.Call(listers[functionOf(t)], args...)
	case len(args) != 1:
		return nil, fmt.Errorf("unnest takes one list in FROM, and not %d", len(args))
	default:
		return args[0], checkList(args[0])
	}
}

func checkList(list *plan.Expr) error {
	if plan.Member(list.Type) != nil {
		return nil
	}
	try := map[types.Kind]string{types.KindStruct: "; write name.* for its fields", types.KindMap: "; unnest its map_entries"}
	return fmt.Errorf("%s is %s, not a list%s", list.Describe(), list.Type.Brief(), try[list.Type.Kind])
}

// namesUnnest reports whether the statement reads a column named unnest. That is DuckDB's name for the member in unnest(l) AS m,
// which is otherwise named m here.
func (p *planner) namesUnnest() bool {
	for i := range p.text.Tokens {
		if strings.EqualFold(p.text.Unquoted(i), "unnest") && p.text.Key(i+1) != "(" && p.text.Key(i+1) != "." {
			return true
		}
	}
	return false
}

// takesStructs lists the functions that DuckDB computes for a struct too.
var takesStructs = []plan.Op{
	plan.OpIsNull, plan.OpIsNotNull, plan.OpCast, plan.OpTryCast, plan.OpStruct, plan.OpLambda, plan.OpCase, plan.OpCoalesce,
	plan.OpCount, plan.OpMin, plan.OpMax, plan.OpList, "list_value", "concat", "concat_ws", "||", "try", "greatest", "least",
}

// checkMembers refuses the m of unnest(l) AS m if DuckDB would give it another value. To DuckDB that m is a table, and as a value a
// struct around the member. If one use takes no struct, as m.name and m > 1 do not, the query can mean only the member.
func (p *planner) checkMembers(root plan.Node) error {
	if len(p.unnamed) == 0 {
		return nil
	}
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
	for node := range plan.Throughout(root) {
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
func (f *from) holder(args []*plan.Expr, at int) (int, error) {
	reads := slices.DeleteFunc(slices.Concat(lists.Map(args, (*plan.Expr).Reads)...), plan.ID.IsParameter)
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
	if f.text.Key(last+2) == "ORDINALITY" {
		last += 2
	}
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
	return origin.At(f.text.Between(first, last))
}
