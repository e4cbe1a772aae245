// Package slip knows the mistakes that people make in queries. A rule looks for one kind, and offers the edits that would undo it,
// each with how unlikely that slip is. The search runs them.
//
// Read slip.go first. Each other file has the rules for one part of a query, and learn.go finds conditions in the data.
package slip

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// Edit undoes one slip.
type Edit struct {
	Rule  string
	Patch outline.Patch
	// Cost says how unlikely the slip is, in bits: about 2 for a near spelling, 4 for the wrong keyword, and 8 or more for a
	// condition or a join that was forgotten altogether. Repairs rank by it.
	Cost float64
	// Hope is how much the symptom speaks for the edit, in bits. It only decides when the edit is tried.
	Hope float64
	// Among counts the constants, columns or tables that the rule had to choose from, and is 0 where it had no choice.
	Among int
	Tuned bool // its constant was taken from the data, to meet the goal
	// Guessed is set for a condition that was added with nothing to go by but its column.
	Guessed bool
	// More, if set, stands for edits that take a run to find. The edit itself has no patch.
	More func() []Edit
}

// Case is a query with what is known of its fault.
type Case struct {
	*outline.Query
	// Symptom is nil where only one missing row is known. The rules then leave to the trace what that does better.
	Symptom *symptom.Symptom
	// Names reports whether the question names a column of the result, which must then keep its name.
	Names  func(column string) bool
	Engine Engine
	Others map[*lazy.Frame]*outline.Other
	// Staged is set for a large query, of which only parts are traced. Read is then nil if no row can be too many, and otherwise has
	// the columns, at any depth, on which the columns in question depend.
	Staged bool
	Read   plan.Set

	lean     direction
	rule     string
	edits    []Edit
	deferred bool // see later
}

// Engine runs the plans that conditions are learnt from.
type Engine interface {
	// Small reports whether plans run on a few thousand rows.
	Small() bool
	// InFocus keeps the rows that bear on the symptom. Wanted has each wanted column's value in a row, or nil.
	InFocus(rows plan.Node, wanted []*plan.Expr) plan.Node
	// Fetch gives no rows of a plan that fails, or has more than MostSummed.
	Fetch(plan.Node) [][]any
}

// A rule looks at each block in turn.
type rule struct {
	name  string
	apply func(*Case, *outline.Block)
	// informed is set for a rule that needs a symptom, or whose edits the trace covers.
	informed bool
}

var rules = []rule{
	{"respell", eachTest(respell), false},
	{"pattern", eachTest(repattern), false},
	{"misplaced constant", eachTest(seekConstant), true},
	{"comparison", eachTest(recompare), true},
	{"negation", eachTest(negate), false},
	{"null", eachTest(admitNull), true},
	{"range", eachTest(halfOpen), false},
	{"list", eachTest(relist), true},
	{"connective", eachExpr(reconnect), false},
	{"brackets", eachExpr(bracket), false},
	{"needless condition", dropCondition, true},
	{"where or on", moveCondition, false},
	{"where or having", liftCondition, false},
	{"missing condition", learnConditions, true},
	{"guessed condition", guessConditions, false},
	{"join type", retypeJoin, false},
	{"subquery for join", joinSubquery, false},
	{"half a key", completeKey, false},
	{"unlike keys", normaliseKey, false},
	{"join key", rejoin, true},
	{"needless join", dropJoin, false},
	{"missing join", addJoin, true},
	{"explode type", retypeExplode, true},
	{"aggregate", eachExpr(reaggregate), false},
	{"counting", eachExpr(recount), false},
	{"needless key", dropKey, false},
	{"missing key", addKey, true},
	{"surplus column", dropColumns, true},
	{"wanted column", showColumn, true},
	{"column order", reorderColumns, false},
	{"wrong column", swapColumn, true},
	{"distinct", toggleDistinct, false},
	{"coalesce", fillNull, false},
	{"rounding", round, true},
	{"arithmetic", eachExpr(recompute), false},
	{"direction", reverseOrder, false},
	{"sort key", resort, true},
	{"limit", relimit, true},
	{"offset", reoffset, true},
	{"branch order", eachExpr(reorderBranches), false},
	{"rank", eachExpr(rerank), false},
	{"partition", eachExpr(repartition), false},
	{"frame", eachExpr(reframe), false},
	{"ties", keepTies, true},
	{"greatest of all", pickFirst, false},
	{"latest row", keepLatest, true},
	{"wrong table", swapTable, true},
	{"correlation", correlate, true},
	{"subquery key", rekeySubquery, true},
	{"using", reuse, true},
	{"scale", rescale, true},
	{"off by one", eachToken(recountPlaces), true},
	{"label", eachToken(relabel), true},
	{"else", eachExpr(otherwise), false},
	{"tested constant", eachTest(retest), true},
	{"date unit", eachToken(reunit), false},
	{"date format", eachToken(reformat), false},
	{"truncation", truncate, true},
	{"operand order", eachExpr(reorderOperands), false},
	{"precedence", eachExpr(bracketSum), false},
	{"quantity", eachExpr(weigh), true},
	{"concatenation", concatenate, false},
	{"set operation", recombine, false},
	{"conditions for sets", splitConditions, false},
}

// traceable names the informed rules that need no symptom.
var traceable = []string{"list", "needless condition", "wrong column", "tested constant"}

// traced reports whether a trace of the whole query tries the changes that let a row through.
func (c *Case) traced() bool { return c.Symptom == nil && !c.Staged }

// mostBlocks bounds the blocks of one query that the rules look at.
const mostBlocks = 200

// Edits applies all the rules.
func (c *Case) Edits() []Edit {
	c.lean, c.edits = c.leaning(), nil
	for _, r := range rules {
		for _, b := range c.Blocks[:min(len(c.Blocks), mostBlocks)] {
			if c.rule = r.name; c.Symptom != nil || !r.informed || c.Staged && slices.Contains(traceable, r.name) {
				r.apply(c, b)
			}
		}
	}
	return c.edits
}

func eachExpr(apply func(*Case, outline.Expr)) func(*Case, *outline.Block) {
	return func(c *Case, b *outline.Block) {
		for _, whole := range b.Exprs() {
			for e := range whole.All() {
				apply(c, e)
			}
		}
	}
}

// offer takes an edit, unless its patch is empty.
func (c *Case) offer(e Edit) {
	if e.Rule = c.rule; len(e.Patch) > 0 || e.More != nil {
		e.Patch = c.keepingNames(e.Patch)
		c.edits = append(c.edits, e)
	}
}

func (c *Case) plain(cost float64, patch outline.Patch) { c.offer(Edit{Cost: cost, Patch: patch}) }

// choice is what it costs to pick one of so many. Slips are not spread evenly, so that is less than the logarithm.
func choice(among int) float64 { return 0.6 * math.Log2(float64(max(1, among))) }

// keepingNames gives an alias to each item that a patch would rename, if something may read it by its name.
func (c *Case) keepingNames(patch outline.Patch) outline.Patch {
	edits := patch.Edits()
	for _, b := range c.Blocks {
		for _, item := range b.Items {
			within := func(e lazy.Edit) bool {
				return e.Call == b.Call && e.Around == nil && e.Text != "" && e.Span.Arg == item.Span.Arg && e.Span.Start >= item.Span.Start && e.Span.End <= item.Span.End &&
					(e.Span.Known() || e.Span.Start > item.Span.Start && e.Span.End < item.Span.End)
			}
			qualifies := func(e lazy.Edit) bool { return !e.Span.Known() && e.Text != "" && e.Text[len(e.Text)-1] == '.' }
			if len(item.Gives) == 1 && slices.ContainsFunc(edits, func(e lazy.Edit) bool { return within(e) && !qualifies(e) }) &&
				(c.Names(item.Gives[0].Name) && item.Shown >= 0 || !b.Top && item.Class == "COLUMN_REF" && c.reads(b, item.Gives[0])) {
				patch = append(slices.Clone(patch), item.KeepName()...)
			}
		}
	}
	return patch
}

// reads reports whether another block can name a column.
func (c *Case) reads(own *outline.Block, column plan.Column) bool {
	return slices.ContainsFunc(c.Blocks, func(b *outline.Block) bool {
		return b != own && slices.ContainsFunc(b.Columns, func(other *outline.Column) bool { return other.Ref.Column == column.ID })
	})
}

// direction says whether rows are let in or kept out.
type direction int

const (
	narrows direction = iota - 1
	either
	widens
)

// leaning says which way the rows that pass the conditions must change, where that is certain.
func (c *Case) leaning() direction {
	s := c.Symptom
	monotone := func(n plan.Node) bool { return n.Properties().Monotone || plan.Is[*plan.Sort](n) }
	obstacles := slices.DeleteFunc(slices.Collect(plan.Nodes(c.Root)), monotone)
	more, fewer := s == nil || s.Missing+s.Few > 0, s != nil && s.Extra+s.Many > 0
	switch top := c.top(); {
	case len(obstacles) == 0 && (s == nil || len(s.Amiss) == 0):
	case s != nil && len(s.Amiss) == 0 && len(obstacles) == 1 && top != nil && top.Groups && top.Clause("HAVING") == nil:
		more, fewer = len(s.Got.Rows) < len(s.Wanted.Rows), len(s.Got.Rows) > len(s.Wanted.Rows)
		for i, j := range s.Pair {
			if item := c.item(top, j); item != nil && slices.Contains([]string{"count", "count_star", "sum", "max"}, item.Called()) {
				got, wanted := symptom.Total(s.Got.Values[j]), symptom.Total(s.Wanted.Values[i])
				more, fewer = more || s.Fit[i] < 1 && got < wanted, fewer || s.Fit[i] < 1 && got > wanted
			}
		}
	default:
		return either
	}
	switch {
	case more && !fewer:
		return widens
	case fewer && !more:
		return narrows
	default:
		return either
	}
}

// going is the hope of an edit that lets rows in, or keeps them out.
func (c *Case) going(way direction) float64 {
	switch {
	case way*c.lean < 0:
		return -6
	case way*c.lean > 0:
		return 1
	default:
		return 0
	}
}

// top returns the block that gives the result's columns, or nil.
func (c *Case) top() *outline.Block {
	for _, b := range slices.Backward(c.Blocks) {
		if b.Top {
			return b
		}
	}
	return nil
}

// item returns the item of a block that the result shows at a place, or nil.
func (*Case) item(b *outline.Block, place int) *outline.Item {
	for _, item := range b.Items {
		if place >= 0 && item.Shown == place && item.Class != "STAR" {
			return item
		}
	}
	return nil
}

// Closing is the hope of an edit that, by the symptom, is all that is still needed.
const Closing = 15

// Alike reports whether two edits make the same change, perhaps in different places.
func Alike(a, b Edit) bool {
	return a.Rule == b.Rule && len(a.Patch) > 0 && slices.EqualFunc(a.Patch, b.Patch, func(p, q outline.Piece) bool {
		return strings.EqualFold(p.Before, q.Before) && strings.EqualFold(p.After, q.After)
	})
}
