package sparksql

// This file spells windows. What Spark's own lack is first rewritten with numbers that another window gives the rows.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// simplerWindow rewrites a window that counts groups of peers, takes distinct values, or reads its rows in another order than
// its own. It leaves any other node.
func simplerWindow(node plan.Node) (_ plan.Node, err error) {
	original, ok := node.(*plan.Window)
	if !ok || original.InOrder {
		return node, nil
	}
	n := *original
	number := func(op plan.Op, partition []*plan.Expr, order, ties []plan.SortKey) *plan.Expr {
		item := plan.Compute("number", plan.Must(op))
		if err == nil {
			n.Input, err = plan.Window{Input: n.Input, Partition: partition, Order: order, Ties: ties, Calls: []plan.Item{item}}.Complete(plan.Origin{})
		}
		return item.Ref()
	}
	n.Calls = slices.Clone(n.Calls)
	for i, item := range n.Calls {
		call, c := item.Expr, item.Expr.Clauses()
		switch {
		case call.Distinct && n.Frame.Start.Side == plan.Unbounded && n.Frame.Exclude == "": // a frame with a value has its first row
			same := slices.Concat(n.Partition, call.Operands())
			if c.Filter != nil {
				same = append(same, c.Filter)
			}
			first := plan.Must(plan.OpEq, number(plan.OpRowNumber, same, n.Order, n.Ties), plan.Int(1))
			all := *call
			if all.Distinct = false; err == nil {
				n.Calls[i].Expr, err = plan.Filtered(&all, first)
			}
		case len(n.Ties) > 0 && call.FollowsRows() && (n.NeedsPeers() || call.Ordered()):
			c.Order = []plan.SortKey{{Expr: number(plan.OpRowNumber, n.Partition, slices.Concat(c.Order, n.Order), n.Ties)}}
			n.Calls[i].Expr = call.WithClauses(c)
		}
	}
	if n.Frame.Unit == plan.ByGroups {
		n.Order, n.Frame.Unit = []plan.SortKey{{Expr: number("dense_rank", n.Partition, n.Order, nil)}}, plan.ByRange
	}
	if err != nil || n.Input == original.Input {
		return node, err
	}
	simpler, err := n.Complete(original.Origin())
	if err != nil {
		return nil, err
	}
	return plan.NewProject(plan.Origin{}, simpler, plan.Keep(original.Columns()...))
}

// Windowed spells a call over a window.
func (d *spark) Windowed(call *plan.Expr, name gen.Namer, over gen.Window) string {
	w := sparkWriter{spark: d, name: name}
	unordered := len(over.Order)+len(over.Ties) == 0
	switch {
	case over.Node.Frame.Exclude != "":
		return w.refuse("EXCLUDE in a window's frame is not supported")
	case call.Distinct:
		return w.refuse("DISTINCT in a window needs a frame that starts at UNBOUNDED PRECEDING")
	case call.Op == plan.OpRowNumber && unordered:
		return w.anyNumber(over)
	case unordered && (call.Function().Is.Any(plan.Windowed) || !over.Node.Frame.Whole()), len(over.Order) == 0 && over.Node.NeedsPeers():
		over.Order = []string{"true"}
	}
	w.over = w.framed(over).String()
	if call.Function().Is.Any(plan.Windowed) {
		return sparkAs(w.windowFunction(call, over.Node.IgnoreNulls), call.Type)
	}
	return w.expr(call)
}

// numberingTasks is the most tasks that share the numbering of rows.
const numberingTasks = 4096

// anyNumber numbers rows in no particular order. They are sorted by their values all the same. Spark runs a lost task again, on
// rows that may arrive in another order, and they must then get the numbers that the other tasks have already seen.
func (w sparkWriter) anyNumber(over gen.Window) string {
	over.Order = append([]string{"true"}, over.Columns...)
	if len(over.Partition) > 0 {
		return "CAST(row_number()" + over.String() + " AS BIGINT)"
	}
	task := fmt.Sprintf("pmod(xxhash64(%s), %d)", strings.Join(over.Order, ", "), numberingTasks)
	over.Partition = []string{task}
	return fmt.Sprintf("((%s - 1) * %d + %s + 1)", w.anyNumber(over), numberingTasks, task)
}

func (w sparkWriter) windowFunction(call *plan.Expr, ignoreNulls bool) string {
	f, operands := call.Function(), call.Operands()
	args := lists.Map(operands, w.expr)
	switch {
	case f.Spark == "" || call.Ordered() && f.Is.Any(plan.Frameless):
		return w.refuse("the window function %s is not supported in this form", call.Op)
	case call.Op == "ntile":
		args[0] = w.whole(operands[0], 1, "the count of ntile")
	case call.Op == "nth_value":
		args[1] = w.whole(operands[1], 1, "the place of nth_value")
	case len(args) > 1:
		args[1] = w.whole(operands[1], -math.MaxInt32, "the offset of "+string(call.Op))
	}
	if call.Ordered() {
		return w.pick(call, args, ignoreNulls)
	}
	spelt := f.Spark + "(" + strings.Join(args, ", ") + ")"
	if ignoreNulls {
		spelt += " IGNORE NULLS"
	}
	return spelt + w.over
}

// pick takes the value of one row of the frame, by the numbers that simplerWindow has given the rows.
func (w sparkWriter) pick(call *plan.Expr, args []string, ignoreNulls bool) string {
	number := w.expr(call.Clauses().Order[0].Expr)
	if ignoreNulls {
		number = gen.Case(args[0]+" IS NULL", "NULL", number)
	}
	if call.Op == "nth_value" {
		member := gen.Case(number+" IS NULL", "NULL", "named_struct('n', "+number+", 'v', "+args[0]+")")
		return "get(sort_array(collect_list(" + member + ")" + w.over + "), " + args[1] + " - 1)['v']"
	}
	return map[plan.Op]string{"first_value": "min_by(", "last_value": "max_by("}[call.Op] + args[0] + ", " + number + ")" + w.over
}

// whole spells an integer that Spark needs before the query runs.
func (w sparkWriter) whole(e *plan.Expr, least int64, what string) string {
	n, ok := e.Value.(int64)
	if !ok || e.Op != plan.OpLiteral || n < least || n > math.MaxInt32 {
		return w.refuse("%s must be a constant from %d to %d", what, least, math.MaxInt32)
	}
	return strconv.FormatInt(n, 10)
}

// framed spells the offsets of a frame, which Spark takes only as constants.
func (w sparkWriter) framed(over gen.Window) gen.Window {
	f := over.Node.Frame
	places := []*string{&over.Start, &over.End}
	var reach [2]float64 // from the row to each end
	for i, bound := range []plan.Bound{f.Start, f.End} {
		switch {
		case bound.Side == plan.Unbounded:
			reach[i] = math.Inf(2*i - 1)
		case bound.Offset == nil:
		case f.Unit == plan.ByRows:
			*places[i] = w.whole(bound.Offset, 0, "the offset of a frame")
		default:
			*places[i] = w.distance(bound.Offset)
		}
		if bound.Offset != nil {
			reach[i], _ = strconv.ParseFloat(types.Format(bound.Offset.Value, bound.Offset.Type), 64) // an interval counts as 0
		}
		if bound.Side == plan.Preceding {
			reach[i] = -reach[i]
		}
	}
	if reach[0] > reach[1] || f.Start.Side > f.End.Side && f.End.Side != plan.Unbounded {
		w.refuse("a window's frame cannot end before it starts")
	}
	if f.Unit == plan.ByRange && (f.Start.Offset != nil || f.End.Offset != nil) {
		over.Order = []string{w.rangeKey(over.Node) + gen.Direction(over.Node.Order[0])}
	}
	return over
}

// rangeKey spells the key of a RANGE frame in the type of its bounds, since Spark converts the offsets to the key's type.
func (w sparkWriter) rangeKey(n *plan.Window) string {
	key := n.Order[0].Expr
	t := key.Type
	for _, bound := range []plan.Bound{n.Frame.Start, n.Frame.End} {
		if bound.Offset == nil {
			continue
		}
		moved, err := plan.Call(plan.OpSub, plan.Literal(nil, t), bound.Offset)
		if err != nil || !moved.Type.Numeric() && !moved.Type.Temporal() || key.Type.Native == types.Single {
			return w.refuse("RANGE with an offset is not supported on %s", key.Describe())
		}
		t = moved.Type
	}
	if t.Kind == types.KindDate {
		return "bigint(unix_date(" + w.expr(key) + "))"
	}
	return sparkAs(w.expr(key), t)
}

// distance spells the offset of a RANGE frame.
func (w sparkWriter) distance(e *plan.Expr) string {
	count := e
	for len(count.Args) == 1 && (count == e || count.Op == plan.OpCast || count.Op == "trunc") { // as the parser writes INTERVAL 3 DAY
		count = count.Args[0]
	}
	text := types.Format(count.Value, count.Type)
	if unit, counted := strings.CutPrefix(string(e.Op), "to_"); counted {
		text += " " + unit
	}
	length, isInterval := types.ParseInterval(text)
	fixed, isFixed := length.Duration()
	switch {
	case count.Op != plan.OpLiteral || count.Value == nil:
	case e.Type.Numeric() && e == count:
		return w.expr(e)
	case isInterval && isFixed:
		return fmt.Sprintf("INTERVAL %d MICROSECONDS", fixed.Microseconds())
	case isInterval && length == (types.Length{Months: length.Months}):
		return fmt.Sprintf("INTERVAL %d MONTHS", length.Months)
	}
	return w.refuse("the offset of a frame must be a constant, such as 3 or INTERVAL 3 DAY")
}
