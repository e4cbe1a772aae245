package saved

// This file stores what a window has besides its calls and its order.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

type window struct {
	Partition   []expr    `json:"partition,omitempty"`
	Ties        []sortKey `json:"ties,omitempty"`
	Unit        string    `json:"unit"`
	Start       bound     `json:"start"`
	End         bound     `json:"end"`
	Exclude     string    `json:"exclude,omitempty"`
	IgnoreNulls bool      `json:"ignore_nulls,omitempty"`
}

type bound struct {
	Side   string `json:"side"`
	Offset *expr  `json:"offset,omitempty"`
}

var (
	units      = []string{plan.ByRows: "rows", plan.ByRange: "range", plan.ByGroups: "groups"}
	sides      = []string{plan.Unbounded: "unbounded", plan.Preceding: "preceding", plan.Current: "current", plan.Following: "following"}
	exclusions = []string{"", "CURRENT ROW", "GROUP", "TIES"}
)

func encodeWindow(n *plan.Window, scope []plan.Column) *window {
	end := func(b plan.Bound) bound {
		if b.Offset == nil {
			return bound{Side: sides[b.Side]}
		}
		return bound{sides[b.Side], new(encodeExpr(b.Offset, scope))}
	}
	return &window{
		Partition: lists.Map(n.Partition, func(e *plan.Expr) expr { return encodeExpr(e, scope) }), Ties: encodeOrder(n.Ties, scope),
		Unit: units[n.Frame.Unit], Start: end(n.Frame.Start), End: end(n.Frame.End), Exclude: n.Frame.Exclude, IgnoreNulls: n.IgnoreNulls,
	}
}

// window gives a window that lacks its input, its calls and its order.
func (d *decoder) window(saved *window, scope []plan.Column) plan.Window {
	position := func(names []string, name string) int {
		d.check(slices.Contains(names, name), "window")
		return max(0, slices.Index(names, name))
	}
	end := func(saved bound) plan.Bound {
		b := plan.Bound{Side: plan.Side(position(sides, saved.Side))}
		if counts := b.Side == plan.Preceding || b.Side == plan.Following; d.check(counts == (saved.Offset != nil), "window") && counts {
			b.Offset = d.expr(*saved.Offset, scope)
		}
		return b
	}
	return plan.Window{
		Partition: d.exprs(saved.Partition, scope), Ties: d.order(saved.Ties, scope), IgnoreNulls: saved.IgnoreNulls,
		Frame: plan.Frame{
			Unit: plan.FrameUnit(position(units, saved.Unit)), Start: end(saved.Start), End: end(saved.End),
			Exclude: exclusions[position(exclusions, saved.Exclude)],
		},
	}
}
