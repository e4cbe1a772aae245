package change

// This file offers the changes to a condition that need no look at the data.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Dropped returns the option that gives up a choice which is a condition.
func (c *Choice) Dropped() *Option {
	edits := lists.Map(c.spans, func(span plan.Span) lazy.Edit { return lazy.Edit{Span: span, Text: "true"} })
	return c.Offer(Option{Kind: Drop, Edits: edits, Widens: true})
}

// Variant is an option with the condition that it gives.
type Variant struct {
	*Option
	Test *plan.Expr
}

// widening lists, for each comparison, those that hold whenever it does.
var widening = map[plan.Op][]plan.Op{
	plan.OpLt: {plan.OpLe, plan.OpNe}, plan.OpGt: {plan.OpGe, plan.OpNe}, plan.OpEq: {plan.OpLe, plan.OpGe},
}

// others lists the comparisons that each is mistaken for, the likelier first.
var others = map[plan.Op][]plan.Op{
	plan.OpLt: {plan.OpLe, plan.OpGt, plan.OpGe}, plan.OpLe: {plan.OpLt, plan.OpGe, plan.OpGt},
	plan.OpGt: {plan.OpGe, plan.OpLt, plan.OpLe}, plan.OpGe: {plan.OpGt, plan.OpLe, plan.OpLt},
	plan.OpEq: {plan.OpLe, plan.OpGe, plan.OpNe, plan.OpLt, plan.OpGt}, plan.OpNe: {plan.OpEq, plan.OpLt, plan.OpGt},
	plan.OpLike: {plan.OpILike},
}

func equality(op plan.Op) bool { return op == plan.OpEq || op == plan.OpNe }

// Variants lists the changes that need no look at the data: another comparison, and letting NULL through.
func (g *Guard) Variants() []Variant {
	if len(g.Atoms) != 1 || g.Count {
		return nil
	}
	a := g.Atoms[0]
	var variants []Variant
	if args := a.Test.Args; len(args) == 2 && args[0].Uncast().Span.Known() && args[1].Uncast().Span.Known() && a.Test.Span.Known() {
		for i, op := range others[a.Test.Op] {
			if equality(a.Test.Op) && !equality(op) && !args[0].Type.Numeric() && !args[0].Type.Temporal() {
				continue // nobody writes = on text and means <
			}
			text := a.text(args[0].Uncast()) + " " + strings.ToUpper(string(op)) + " " + a.text(args[1].Uncast())
			// Only a change at the boundary, as from < to <=, is a smaller step than any other constant.
			distance := math.MaxFloat32 * float64(i)
			if equality(a.Test.Op) {
				distance += math.MaxFloat32
			}
			option := g.Choice.Offer(Option{
				Edits: []lazy.Edit{a.rewritten(a.Test, text)}, Shape: "comparison", Distance: distance,
				Widens: op == plan.OpILike || slices.Contains(widening[a.Test.Op], op),
			})
			variants = append(variants, Variant{option, plan.Must(op, args...)})
		}
	}
	if a.Operand != nil && a.written.Span.Known() {
		var edits []lazy.Edit
		for _, span := range g.Choice.spans {
			text := "(" + Written(g.Choice.Operator, span) + " OR " + a.text(a.written) + " IS NULL)"
			edits = append(edits, lazy.Edit{Span: span, Text: text})
		}
		option := g.Choice.Offer(Option{Edits: edits, Shape: "null", Widens: true})
		variants = append(variants, Variant{option, plan.Or(a.Test, plan.Must(plan.OpIsNull, a.written))})
	}
	return variants
}
