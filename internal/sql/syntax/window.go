package syntax

// This file has the parts of a window function's call.

import "strings"

// Over holds the fields of an expression whose Class is WINDOW.
type Over struct {
	Partitions  []*Expr
	Orders      []Order
	Start, End  string // such as UNBOUNDED_PRECEDING, CURRENT_ROW_RANGE and EXPR_FOLLOWING_ROWS
	StartOffset *Expr  `json:"start_expr"`
	EndOffset   *Expr  `json:"end_expr"`
	Excludes    string `json:"exclude_clause"`
	IgnoreNulls bool   `json:"ignore_nulls"`

	Offset     *Expr   `json:"offset_expr"` // of lag and lead
	Default    *Expr   `json:"default_expr"`
	Only       *Expr   `json:"filter_expr"`
	CallOrders []Order `json:"arg_orders"`
}

func (o *Over) parts() []*Expr {
	parts := append(present(o.Offset, o.Default, o.Only, o.StartOffset, o.EndOffset), o.Partitions...)
	for _, orders := range [][]Order{o.CallOrders, o.Orders} {
		for _, order := range orders {
			parts = append(parts, order.Expression)
		}
	}
	return parts
}

// WithoutOver returns a window function's call as the parser would give it without its OVER clause.
func (e *Expr) WithoutOver() *Expr {
	call := *e
	call.Class, call.Over = "FUNCTION", Over{}
	call.Children = append(present(e.Children...), present(e.Offset, e.Default)...)
	call.Filter, call.OrderBy.Orders = e.Only, e.CallOrders
	if strings.HasSuffix(e.Type, "_VALUE") { // in a window, first means first_value
		call.Function = strings.TrimPrefix(e.Type, "WINDOW_")
	}
	return &call
}

// placeWindow gives a window function the span from its name to the end of its OVER clause. The parts of a named window lie
// elsewhere.
func (t *Text) placeWindow(e *Expr, at, depth int) (stretch, error) {
	for _, part := range e.Parts() {
		if _, err := t.place(part, depth+1); err != nil {
			return stretch{}, err
		}
	}
	last := min(t.Forward(at, "OVER")+1, len(t.Tokens)-1)
	known := stretch{at, max(last, t.Tokens[last].Pair)}
	e.Span = t.Between(known.first, known.last)
	return known, nil
}
