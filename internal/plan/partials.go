package plan

// This file splits aggregates into partial ones, whose results for parts of the rows can be merged.

import (
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Decompose splits calls into partial ones, and gives the function that makes the whole from the partials' columns. It
// gives none if some call cannot be split, as a count of distinct values cannot.
func Decompose(calls []*Expr) (partials []*Expr, merge func([]*Expr) []*Expr) {
	for _, c := range calls {
		switch f := c.Function(); {
		case c.Distinct || c.HasClauses() || f.Merge == "" && (f.Ratio[0] == "" || c.Type.Kind != types.KindFloat):
			return nil, nil
		case f.Merge == "":
			partials = append(partials, Must(f.Ratio[0], summable(c.Args[0])).At(c.Span), Must(f.Ratio[1], c.Args[0]).At(c.Span))
		default:
			partials = append(partials, c)
		}
	}
	return partials, func(columns []*Expr) []*Expr {
		next := 0
		take := func() *Expr {
			next++
			return Must(partials[next-1].Function().Merge, columns[next-1])
		}
		return lists.Map(calls, func(c *Expr) *Expr {
			switch f := c.Function(); {
			case f.Merge == "":
				return Must(OpDiv, take(), take())
			case f.Is.Any(Counts):
				return Must(OpCoalesce, take(), Int(0))
			default:
				return take()
			}
		})
	}
}

// summable widens integers, whose mean exists even where their sum would overflow.
func summable(e *Expr) *Expr {
	if e.Type.Kind == types.KindInt {
		return Measure(e)
	}
	return e
}
