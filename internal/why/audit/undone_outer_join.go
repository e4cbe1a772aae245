package audit

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

const undoneKind = "undone-outer-join"

// undoneOuterJoin finds a filter or an inner join that drops the rows which an outer join has kept without a partner, since it cannot be
// true of their NULLs. IS NOT NULL says that this is meant, and is no finding.
func undoneOuterJoin(c *check) {
	for _, o := range outersOf(c.node) {
		rejecting, lenient, top := c.rejections(o)
		if !slices.ContainsFunc(rejecting, func(r clause) bool { return c.owns(r.node) }) {
			continue
		}
		lost := rewritten(top, rewrite{o.node: becomes(o.alone())}, lenient)
		count := c.count(lost)
		if count == 0 {
			continue
		}
		first := rejecting[0].node
		f := &Finding{
			Message: fmt.Sprintf("%s drops %s that %s had kept without a partner, and so undoes it.",
				named(first.Origin()), wording.Counted(count, "row"), o.name()),
			Evidence: shown(lost, top), subject: fmt.Sprint(o.node.Origin(), o.side), without: []rewrite{lenient},
		}
		f.offer = func() { c.undoneFixes(f, o, rejecting) }
		c.report(first, f)
	}
}

// rejections lists the conditions above a join that reject the NULLs of one side. It also returns the rewrite under which they let those
// through, and the last operator that drops rows one by one.
func (c *check) rejections(o outer) (rejecting []clause, lenient rewrite, top plan.Node) {
	nulls := plan.SetOf(o.nulls...)
	lenient, top = rewrite{}, o.node
	for input, node := o.node, c.parents[o.node]; node != nil; input, node = node, c.parents[node] {
		join, joins := node.(*plan.Join)
		place := slices.Index(node.Inputs(), input)
		if joins && (slices.Contains(optional(join), place) || place == 1 && join.Type > plan.Full) ||
			!joins && (!node.Properties().RowByRow || plan.Is[*plan.Union](node)) {
			break
		}
		for _, item := range node.Properties().Computes {
			nulls[item.ID] = givesNull(item.Expr, nulls)
		}
		if !joins && !plan.Is[*plan.Filter](node) {
			continue
		}
		top = node
		if !node.Origin().Known() || joins && join.Type != plan.Inner && join.Type != plan.Semi {
			continue
		}
		parts := map[*plan.Expr]*plan.Expr{}
		for _, e := range slices.Concat(lists.Map(node.Exprs(), plan.Conjuncts)...) {
			if rejects(e, nulls) {
				read := plan.ReadBy(e).Columns(nulls.Columns(input.Columns()))
				rejecting, parts[e] = append(rejecting, clause{node, e}), plan.Or(e, plan.And(lists.Map(plan.Refs(read), isNull)...))
			}
		}
		if len(parts) > 0 && joins && join.Type == plan.Inner {
			lenient[node] = func(node plan.Node) plan.Node {
				return rejoined(node.(*plan.Join), [...]plan.JoinType{plan.Left, plan.Right}[place], node.Exprs())
			}
		} else if len(parts) > 0 {
			lenient[node] = swapping(parts)
		}
	}
	return rejecting, lenient, top
}

// givesNull reports whether an expression is NULL wherever some columns are.
func givesNull(e *plan.Expr, nulls plan.Set) bool {
	null := func(arg *plan.Expr) bool { return givesNull(arg, nulls) }
	switch is := e.Function().Is; {
	case e.Op == plan.OpColumn:
		return nulls[e.Column]
	case e.Op == plan.OpAnd || e.Op == plan.OpOr:
		return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !null(arg) })
	case is.Any(plan.StrictInFirst):
		return null(e.Args[0])
	default:
		return is.Any(plan.Strict) && slices.ContainsFunc(e.Args, null)
	}
}

// rejects reports whether a condition cannot be true where some columns are NULL.
func rejects(e *plan.Expr, nulls plan.Set) bool {
	switch e.Op {
	case plan.OpAnd:
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return rejects(arg, nulls) })
	case plan.OpOr:
		return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !rejects(arg, nulls) })
	case plan.OpSame: // as in IS TRUE
		isValue := func(e *plan.Expr) bool { return e.Uncast().Op == plan.OpLiteral && e.Uncast().Value != nil }
		return givesNull(e.Args[0], nulls) && isValue(e.Args[1]) || givesNull(e.Args[1], nulls) && isValue(e.Args[0])
	case plan.OpBetween:
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return givesNull(arg, nulls) })
	default:
		return givesNull(e, nulls)
	}
}

// undoneFixes moves the filters into ON and makes the later joins outer ones too, or else says that the join is an inner one.
func (c *check) undoneFixes(f *Finding, o outer, rejecting []clause) {
	n, side := o.join, o.side
	var filters []clause
	var options []*change.Option
	for _, m := range rejecting {
		if join, ok := m.node.(*plan.Join); !ok {
			filters = append(filters, m)
		} else if join.Type == plan.Inner {
			options = append(options, c.retyped(join, map[bool]string{true: "Left", false: "Right"}[c.holds(join.Left, o.node)]))
		} else {
			options = append(options, nil)
		}
	}
	if explode, ok := o.node.(*plan.Explode); ok {
		if list, ok := filteredList(explode, filters); ok {
			f.fix(slices.Concat(options, c.droppedAll(filters), []*change.Option{c.replaced(explode.Origin(), explode.List.Uncast().Span, list)})...)
		}
		if !inSQL(explode.Origin()) {
			f.fix(c.renamed(explode.Origin(), "Explode"))
		}
		return
	}
	if len(filters) > 0 {
		moved := c.narrowed(n, side, func(inputs ...plan.Node) ([]string, bool) { return respelledAll(filters, n, inputs...) })
		if options = append(options, moved); moved != nil {
			options = append(options, c.droppedAll(filters)...)
		}
	}
	f.fix(options...)
	if n.Type == plan.Full {
		f.fix(c.retyped(n, [...]string{"Left", "Right"}[side]))
	} else {
		f.fix(c.retyped(n, ""))
	}
}
