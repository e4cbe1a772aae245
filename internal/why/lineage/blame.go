package lineage

// This file finds what made the rows that fail a test. A test is a query over some models, which gives the rows that are wrong. Its own
// operators say what is wrong with them: a key is repeated, a value is NULL or has no partner, or some values fail a condition. Each
// of those has a file that follows the rows' shares down through the models, to the operator at which it first holds.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Cause is an operator that made some of the rows that fail a test.
type Cause struct {
	Operator plan.Operator
	Position site.Position // of the operator, or of the expression in it that is meant
	Message  string
	Because  []Cause // what led the operator to do so

	rows int64
}

// Bounds on the operators that are visited for one test, and on the causes of causes.
const (
	mostVisits  = 3000
	mostReasons = 3
)

type blamer struct {
	*tracer
	visits  int
	reasons int // the causes whose own are being sought
	causes  []Cause
}

// some is a share of a node's rows.
type some struct {
	node plan.Node
	share
	origin plan.Origin // of the node, or else of the nearest above it that the user wrote
}

// Blame takes the fresh lineage of all the rows of a test, and lists their causes, those of the most rows first. It describes the
// lineage too. Whole is false if it stopped before it had followed every row.
func (r *Result) Blame(ctx context.Context) (causes []Cause, whole bool, err error) {
	t := r.pending
	if err := r.Describe(ctx); err != nil || t == nil {
		return nil, true, err
	}
	defer progress.Step(ctx, "Finding what made the rows")()
	defer compose.Recover(&err)
	b := &blamer{tracer: t}
	causes = b.gathered(func() { b.failing(some{r.root, t.matching, r.root.Origin()}, nil, true) })
	return causes, b.visits <= mostVisits, nil
}

// gathered returns the causes that a search finds.
func (b *blamer) gathered(search func()) []Cause {
	if b.reasons == mostReasons {
		return nil
	}
	outer := b.causes
	b.causes = nil
	b.reasons++
	search()
	b.reasons--
	found := b.causes
	b.causes = outer
	slices.SortStableFunc(found, func(x, y Cause) int { return cmp.Compare(y.rows, x.rows) })
	return found
}

// blame notes a cause of so many rows at an operator, or at an expression of it.
func (b *blamer) blame(origin plan.Origin, e *plan.Expr, rows int64, message string, because ...Cause) {
	c := Cause{Operator: b.operators[origin], Position: origin.Position, Message: message, Because: because, rows: rows}
	if e != nil && e.Uncast().Span.Known() {
		c.Position = origin.At(e.Uncast().Span).Position
	}
	if !slices.ContainsFunc(b.causes, func(old Cause) bool { return old.Position == c.Position && old.Message == c.Message }) {
		b.causes = append(b.causes, c)
	}
}

// stops reports whether there is nothing more to follow.
func (b *blamer) stops(s some) bool {
	if s.count > 0 {
		b.visits++
	}
	return s.count == 0 || b.visits > mostVisits
}

// below gives the rows of each input that some rows come from. There are none below an operator that is not traced through.
func (b *blamer) below(s some) []some {
	c := b.classes[s.node]
	if c.opaque {
		return nil
	}
	inputs := lists.Map(plan.Feeds(s.node), func(n plan.Node) some { return some{node: n, origin: cmp.Or(known(n), s.origin)} })
	for _, input := range c.inputs {
		input.received = nil
	}
	b.handOn(c, s.share, plan.Set{})
	for _, input := range c.inputs {
		for _, u := range input.received {
			inputs[u.input].share = u.share
		}
	}
	return inputs
}

func known(node plan.Node) plan.Origin {
	if node.Origin().Known() {
		return node.Origin()
	}
	return plan.Origin{}
}

// values gives the rows of a share with the columns of their node.
func (b *blamer) values(s some) plan.Node {
	in := b.identify(s.node)
	rows, _ := b.lookUp(in.node, in.refs(), s.rows, s.count, s.ids, nil)
	return rows
}

// those narrows a share to some of the rows that values gave.
func (b *blamer) those(s some, rows func(plan.Node) plan.Node) some {
	if s.count > 0 {
		s.share = b.kept(share{rows: rows(b.values(s)), ids: b.identify(s.node).refs(), times: compose.Float(1)})
	}
	return s
}

// split parts a share into the rows that meet a condition, and the others.
func (b *blamer) split(s some, condition *plan.Expr) (meeting, others some) {
	meeting = b.those(s, func(rows plan.Node) plan.Node { return compose.Filter(rows, condition) })
	switch meeting.count {
	case 0:
		return meeting, s
	case s.count:
		return s, some{}
	}
	return meeting, b.those(s, func(rows plan.Node) plan.Node {
		return compose.Filter(rows, plan.Must(plan.OpDiffers, condition, plan.Bool(true)))
	})
}

// definitions gives, for the columns that a node computes or renames, the expressions over its i-th input.
func definitions(node plan.Node, i int) map[plan.ID]*plan.Expr {
	if plan.StageOf(node) != nil || plan.Is[*plan.Union](node) {
		return plan.Bind(node.Columns(), plan.Refs(plan.Feeds(node)[i].Columns()))
	}
	defined := map[plan.ID]*plan.Expr{}
	for _, item := range node.Properties().Computes {
		defined[item.ID] = item.Expr
	}
	return defined
}

// inInput restates an expression for a node's i-th input. It gives nil unless each row of that input decides its value.
func inInput(node plan.Node, i int, e *plan.Expr) *plan.Expr {
	const mostParts = 2000
	if w, ok := node.(*plan.Window); ok && len(plan.ReadBy(e).Items(w.Calls)) > 0 {
		return nil
	}
	if a, ok := node.(*plan.Aggregate); ok && len(plan.ReadBy(e).Items(a.Calls)) > 0 {
		return nil
	}
	below, err := e.Substitute(definitions(node, i))
	if err != nil || !plan.SetOf(plan.Feeds(node)[i].Columns()...).Covers(below) || compose.Longer(below, mostParts) {
		return nil
	}
	return below
}

// columnsRead lists the columns of a node that some expressions read.
func columnsRead(node plan.Node, exprs ...*plan.Expr) []*plan.Expr {
	return plan.Refs(plan.ReadBy(exprs...).Columns(node.Columns()))
}

// failing goes through the test's own operators with the conditions that make a row fail. Those are the uppermost; any others only
// choose the rows to test.
func (b *blamer) failing(s some, conditions []*plan.Expr, uppermost bool) {
	if b.stops(s) {
		return
	}
	if call, _ := s.node.Origin().Call.(*lazy.Frame); call != nil && call != b.result.query {
		b.failed(s, conditions)
		return
	}
	switch n := s.node.(type) {
	case *plan.Filter:
		if uppermost {
			conditions, uppermost = append(slices.Clip(conditions), plan.Conjuncts(n.Condition)...), plan.Is[*plan.Filter](n.Input)
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 && slices.ContainsFunc(conditions, func(e *plan.Expr) bool { return countsCopies(n, e) }) {
			in := b.below(s)[0]
			b.repeatedValues(in, s.origin, plan.Exprs(n.Keys), plan.Set{})
			return
		}
	case *plan.Join:
		if b.orphans(s, n, conditions) {
			return
		}
	case *plan.Scan, *plan.Project, *plan.Flatten, *plan.Explode, *plan.Union, *plan.Distinct, *plan.Sort, *plan.Limit, *plan.Window, *plan.Recursion, *plan.LastRound:
	}
	for i, in := range b.below(s) {
		var own []*plan.Expr
		for _, e := range conditions {
			if below := inInput(s.node, i, e); below != nil {
				own = append(own, below)
				continue
			}
			for _, column := range columnsRead(s.node, e) {
				own = append(own, columnsRead(in.node, cmp.Or(definitions(s.node, i)[column.Column], column))...)
			}
		}
		b.failing(in, own, uppermost)
	}
}

// countsCopies reports whether a condition says that a group has more than one row.
func countsCopies(n *plan.Aggregate, e *plan.Expr) bool {
	least, compares := map[plan.Op]int64{plan.OpGt: 1, plan.OpNe: 1, plan.OpGe: 2}[e.Op]
	if !compares || e.Args[1].Uncast().Value != least {
		return false
	}
	call := definitions(n, 0)[e.Args[0].Uncast().Column]
	return call != nil && (call.Op == plan.OpCountRows || call.Op == plan.OpCount && !call.Distinct)
}

// failed takes the rows of a model that fail some conditions.
func (b *blamer) failed(s some, conditions []*plan.Expr) {
	nulls := slices.DeleteFunc(slices.Clone(conditions), func(e *plan.Expr) bool { return e.Op != plan.OpIsNull })
	for _, e := range nulls {
		// A row of the test may come from several of the model's.
		rows, _ := b.split(s, e)
		b.nullOf(rows, e.Args[0], s.origin, nil)
	}
	if len(nulls) > 0 {
		return
	}
	// A sum that takes in copies is the likeliest reason for a wrong number.
	numeric := slices.ContainsFunc(columnsRead(s.node, conditions...), func(column *plan.Expr) bool { return column.Type.Numeric() })
	inflated := slices.DeleteFunc(slices.Clone(b.result.Repeats), func(r Repeat) bool { return !numeric || len(r.Sums) == 0 || r.Operator.Call == b.result.query })
	for _, r := range inflated {
		b.blame(r.Operator.Origin, nil, math.MaxInt64, fmt.Sprintf("%s repeats %s, and each copy counts in %s.",
			operatorName(r.Operator.Origin), wording.Counted(r.Rows, "row"), joined(r.Sums)))
	}
	for _, column := range columnsRead(s.node, slices.DeleteFunc(slices.Clone(conditions), func(e *plan.Expr) bool { return e.Op == plan.OpIsNotNull })...) {
		if len(inflated) == 0 || !column.Type.Numeric() {
			b.value(s, column, nil)
		}
	}
}

// spelling gives an expression of an operator as the user wrote it.
func spelling(origin plan.Origin, e *plan.Expr) string {
	const most = 60
	text := nameOfValue(e)
	if call, ok := origin.Call.(*lazy.Frame); ok && e.Uncast().Span.Known() {
		span := e.Uncast().Span
		text = wording.Line(call.Call().Texts[span.Arg][span.Start:span.End])
	}
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// named gives the names of some columns, in brackets if there are several.
func named(columns []*plan.Expr) string { return tuple(lists.Map(columns, nameOfValue)) }

// nameOfValue names a column, or an expression by the columns that it reads.
func nameOfValue(e *plan.Expr) string {
	if column, fields, ok := e.Uncast().Path(); ok {
		return strings.Join(append([]string{column.Name}, fields...), ".")
	}
	var names []string
	for part := range e.All() {
		if part.Op == plan.OpColumn && !slices.Contains(names, part.Name) {
			names = append(names, part.Name)
		}
	}
	if len(names) == 0 {
		return e.Describe()
	}
	return "value computed from " + joined(names)
}

func tuple(texts []string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// examples lists the first few different values that some expressions have in some rows.
func (b *blamer) examples(rows plan.Node, exprs ...*plan.Expr) string {
	const most = 3
	groups, keys, _ := compose.Group(rows, exprs)
	var texts []string
	for _, row := range compose.Must(b.session.First(b.ctx, compose.Select(groups, keys...), most+1)) {
		texts = append(texts, tuple(lists.Map(stretch(0, len(row)), func(i int) string { return example(row[i], keys[i].Type) })))
	}
	if len(texts) > most {
		return strings.Join(texts[:most], ", ") + " and " + wording.Grouped(compose.Must(b.session.Count(b.ctx, groups))-most) + " more"
	}
	return strings.Join(texts, ", ")
}

// example writes a value. Text has its quotes, which show the spaces at its ends.
func example(value any, t *types.Type) string {
	const most = 40
	text, isText := value.(string)
	if !isText || t.Kind != types.KindText {
		return brief(value, t)
	}
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most-1]) + "…"
	}
	quoted := strconv.Quote(text)
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
}

// tableName names the table that a scan reads.
func (b *blamer) tableName(scan *plan.Scan) string {
	if table := b.tableOf(scan); table != nil {
		return table.Name
	}
	return "The query"
}
