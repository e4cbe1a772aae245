package trace

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/attribute"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// swapping lists the operators whose attributes a repair may swap.
var swapping = []string{"Where", "Join", "Flatten", "Explode", "Select", "With", "Rename", "Pack", "Nest", "Agg", "Window"}

// maxSwaps bounds the alternatives of one choice.
const maxSwaps = 48

// value is an expression of the original plan with the swaps that it allows.
type value struct {
	expr    *plan.Expr
	swaps   []attribute.Swap
	options []*change.Option // one for each swap
	// parts is set in place of swaps for the struct of a Pack or a Nest, each of whose fields is a choice of its own.
	parts []*value
	pick  *plan.Expr // the column that says which variant a traced row holds, once there is one
}

// value finds the swaps of a use. Adjust, if set, may change or refuse each.
func (t *Tracer) value(use attribute.Use, choice func() *change.Choice, adjust func(*attribute.Swap) bool) *value {
	v := &value{expr: use.Expr}
	if !slices.Contains(swapping, use.Operator.Kind) {
		return v
	}
	options, fitted := map[*plan.Expr]*change.Option{}, map[*plan.Expr]bool{}
	if !t.trusted[use.Operator] {
		use.Effort = t.effort()
	}
	v.swaps = t.finder.Swaps(use, func(swap *attribute.Swap) bool {
		compose.Check(t.ctx.Err())
		if adjust != nil && !adjust(swap) {
			return false
		}
		if len(options) == maxSwaps { // each takes a bit of a mark, so no effort allows more
			remark(&t.Cuts, "Only %d swaps were tried in %s.", maxSwaps, t.name(use.Operator))
			return false
		}
		// The edited text is resolved again, and there the columns around these operators come and go by name.
		// Its constants are read again too, and beside another type they can have another value.
		swap.Option.Loose = swap.Option.Loose || slices.Contains([]string{"Rename", "Pack", "Nest"}, use.Operator.Kind) ||
			!swap.From.Type.Nested() && (!swap.From.Type.Equal(swap.To.Type) || swap.From.Type.Kind != types.KindInt && swap.From.Type.Native != swap.To.Type.Native)
		alike := swap.Option.Discovered && !swap.Option.Loose && swap.From.Type.Equal(swap.To.Type) && (use.Role == attribute.Tested || use.Role == attribute.Joined)
		option := t.offerAlike(choice(), swap.Option, alike && fitted[swap.From])
		if option != nil {
			options[swap.Expr], fitted[swap.From] = option, fitted[swap.From] || alike
		} else if !swap.Option.Discovered && t.only == nil {
			remark(&t.Gaps, "In %s, %s was not tried for %s: the query or the pattern would no longer fit.",
				t.name(use.Operator), swap.To.Describe(), swap.From.Describe())
		}
		return option != nil
	})
	if t.finder.Unguessed {
		remark(&t.Beyond, "Discover tried only the likeliest attributes in each place. Name others with whynot.Alternatives.")
	}
	for i, swap := range v.swaps {
		if v.options = append(v.options, options[swap.Expr]); !t.Sparing {
			v.swaps[i].Expr = roomy(swap.Expr)
		}
	}
	return v
}

// roomy gives products of decimals all the digits there are. An alternative can be far larger than the attribute that
// it stands for, and one that overflows must not fail the trace of the others.
func roomy(e *plan.Expr) *plan.Expr {
	return compose.Must(e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		if part.Op != plan.OpMul || part.Type.Kind != types.KindDecimal {
			return nil, nil
		}
		first := roomy(part.Args[0])
		first = compose.Must(plan.Cast(first, types.DecimalOf(types.MaxPrecision, first.Type.Scale)))
		return part.WithArgs(first, roomy(part.Args[1]))
	}))
}

// wideSums makes sums of integers wider, since one that overflows under one setting must not fail the trace of the others. It also
// returns the function that narrows the calls' results again.
func wideSums(calls []*plan.Expr) (wide []*plan.Expr, narrow func([]*plan.Expr) []*plan.Expr) {
	wide = lists.Map(calls, func(e *plan.Expr) *plan.Expr {
		if e.Op != plan.OpSum || e.Type.Kind != types.KindInt {
			return e
		}
		args := slices.Clone(e.Args)
		args[0] = compose.Must(plan.Cast(args[0], types.AsDecimal(types.Int)))
		return compose.Must(e.WithArgs(args...))
	})
	return wide, func(results []*plan.Expr) []*plan.Expr {
		for i := range calls {
			if wide[i] != calls[i] {
				results[i] = compose.Must(plan.TryCast(results[i], types.Int))
			}
		}
		return results
	}
}

// item finds the swaps of an expression that computes a column. It finds none for a column that is only carried.
func (t *Tracer) item(operator plan.Origin, item plan.Item, input plan.Node, why interest, adjust func(*attribute.Swap) bool) *value {
	e := item.Expr
	switch {
	case why == carried:
		return &value{expr: e}
	case !e.Span.Known() && (operator.Kind == "Pack" || operator.Kind == "Nest") && e.Op == plan.OpStruct:
		v := &value{expr: e}
		for _, field := range e.Args {
			v.parts = append(v.parts, t.item(operator, plan.Item{Expr: field}, input, why, adjust))
		}
		return v
	case !e.Span.Known():
		return &value{expr: e}
	}
	t.postponeTests(operator, item, input)
	use := attribute.Use{Operator: operator, Expr: e, Echoes: item.Echoes, Role: attribute.Carried, From: input.Columns(), Scope: input.Columns()}
	return t.value(use, func() *change.Choice {
		choice := t.choices.At(operator, "value", e.Span)
		choice.Condition = why == tested
		return choice
	}, adjust)
}

// variants lists every expression that the value can be, the original first. For a struct of choices it has one swap
// at a time, which is enough only where there is at most one such choice, so it is nil otherwise.
func (v *value) variants() []*plan.Expr {
	all := []*plan.Expr{v.expr}
	for _, swap := range v.swaps {
		all = append(all, swap.Expr)
	}
	for i, part := range v.parts {
		if len(all) > 1 && len(part.swaps) > 0 {
			return nil
		}
		for _, swap := range part.swaps {
			args := slices.Clone(v.expr.Args)
			args[i] = swap.Expr
			all = append(all, compose.Must(v.expr.WithArgs(args...)))
		}
	}
	return all
}

// ask records the columns that the value reads.
func (v *value) ask(d demand, why interest) {
	if why == sought && (v.expr.Op != plan.OpColumn || len(v.swaps) > 0) {
		why = live
	}
	d.want(why, v.expr)
	for _, part := range append([]*value{v}, v.parts...) {
		for _, swap := range part.swaps {
			d.want(carried, swap.To)
		}
	}
}

// compute adds the value's column, and repeats each row for each swap.
func (t *Tracer) compute(r *relation, v *value) *plan.Expr {
	if len(v.parts) > 0 {
		fields := lists.Map(v.parts, func(part *value) *plan.Expr { return t.compute(r, part) })
		return r.with("packed", compose.Must(v.expr.WithArgs(fields...)))
	}
	variants := lists.Map(v.variants(), r.read)
	t.repeat(r, v)
	return r.with("value", v.choose(variants))
}

// repeat copies each row for each swap of the value, if it has any.
func (t *Tracer) repeat(r *relation, v *value) {
	if len(v.swaps) > 0 {
		v.pick = r.explode("pick", call(plan.OpRange, integer(len(v.swaps)+1)), false)
		r.marks = append(r.marks, newMark(v.pick, each(v.options), true))
		t.limitSwaps(r)
	}
}

// choose gives the variant that a row's pick names, in a type that holds them all.
func (v *value) choose(variants []*plan.Expr) *plan.Expr {
	t := variants[0].Type
	for _, e := range variants {
		t = widen(t, e.Type)
	}
	var cases []*plan.Expr
	for i, e := range variants {
		if i > 0 && e.Key() != variants[0].Key() {
			cases = append(cases, equals(v.pick, i), conform(e, t))
		}
	}
	if len(cases) == 0 {
		return variants[0]
	}
	return call(plan.OpCase, append(cases, conform(variants[0], t))...)
}

// widen returns the original's type, made wider where the alternative's is. Parts that only one has, or on which they
// disagree, stay as they are: the query cannot read those through the alternative, or the swap would not be well typed.
func widen(original, alternative *types.Type) *types.Type {
	switch {
	case original.Kind == types.KindList && alternative.Kind == types.KindList:
		return types.ListOf(widen(original.Elem, alternative.Elem))
	case original.Kind == types.KindStruct:
		fields := slices.Clone(original.Fields)
		for i, f := range fields {
			if other, ok := alternative.Field(f.Name); ok {
				fields[i].Type = widen(f.Type, other.Type)
			}
		}
		return types.StructOf(fields...)
	}
	if common, ok := types.Common(original, alternative); ok {
		return common
	}
	return original
}

// conform converts a value to a type from widen, with NULL for the parts that do not fit.
func conform(e *plan.Expr, t *types.Type) *plan.Expr {
	switch {
	case e.Type.Equal(t):
		return e
	case t.Kind == types.KindList && e.Type.Kind == types.KindList:
		return compose.Each("list_transform", e, func(member *plan.Expr) *plan.Expr { return conform(member, t.Elem) })
	case t.Kind == types.KindStruct && e.Type.Kind == types.KindStruct:
		names, fields := make([]string, len(t.Fields)), make([]*plan.Expr, len(t.Fields))
		for i, f := range t.Fields {
			names[i], fields[i] = f.Name, plan.Literal(nil, f.Type)
			if _, ok := e.Type.Field(f.Name); ok {
				fields[i] = conform(compose.Field(e, f.Name), f.Type)
			}
		}
		return plan.If(call(plan.OpIsNotNull, e), compose.Must(plan.Struct(names, fields)))
	}
	if common, ok := types.Common(t, e.Type); ok && common.Equal(t) {
		return compose.Must(plan.Cast(e, t))
	}
	return plan.Literal(nil, t)
}
