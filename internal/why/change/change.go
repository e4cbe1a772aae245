// Package change describes what a repair may do to a query. A choice is a part of an operator that can be changed, an option
// is one edit of its text, and a setting is a combination of options.
//
// Read change.go first. guard.go takes a condition apart; variants.go offers other comparisons for it, and loosen.go and
// tune.go other constants.
package change

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Choice is one part of an operator that can be changed by itself: a condition, a key, a select item, a join's type.
type Choice struct {
	ID       int
	Operator plan.Origin
	Before   string
	// Condition is set for a choice that only decides which rows pass.
	Condition bool

	spans   []plan.Span
	choices *Choices
	options map[string]*Option
}

// Choices holds the choices of one query. A frame that the query uses twice offers each of its choices once.
type Choices struct {
	byKey   map[choiceKey]*Choice
	options int
}

type choiceKey struct {
	operator plan.Origin
	aspect   string
	span     plan.Span
}

// Call returns the builder call that an operator comes from, or nil for one that nobody wrote.
func Call(operator plan.Origin) *lazy.Frame {
	call, _ := operator.Call.(*lazy.Frame)
	return call
}

// Written returns the text of a span of an operator's call.
func Written(operator plan.Origin, span plan.Span) string {
	return Call(operator).Call().Texts[span.Arg][span.Start:span.End]
}

// At returns the choice for the text at some spans, which are conjuncts if there are several. The aspect tells apart
// choices that have the same text.
func (cs *Choices) At(operator plan.Origin, aspect string, spans ...plan.Span) *Choice {
	key := choiceKey{operator: operator, aspect: aspect}
	if len(spans) > 0 {
		key.span = spans[0]
	}
	if cs.byKey[key] == nil {
		if cs.byKey == nil {
			cs.byKey = map[choiceKey]*Choice{}
		}
		c := &Choice{ID: len(cs.byKey), Operator: operator, spans: spans, choices: cs, options: map[string]*Option{}}
		c.Before = c.spliced(nil)
		cs.byKey[key] = c
	}
	return cs.byKey[key]
}

// spliced gives the choice's text after some edits. A choice with no text of its own is about the builder's name.
func (c *Choice) spliced(edits []lazy.Edit) string {
	call := Call(c.Operator).Call()
	if len(c.spans) == 0 {
		if len(edits) > 0 {
			return edits[0].Name
		}
		return call.Name
	}
	parts := make([]string, len(c.spans))
	for i, span := range c.spans {
		parts[i], _ = lazy.Splice(call.Texts[span.Arg], span, edits) // edits that overlap are refused when they are made
	}
	return strings.Join(slices.Compact(parts), " AND ")
}

// Kind says what an option does. Repairs prefer the earlier kinds.
type Kind uint8

// The kinds of option.
const (
	Adjust  Kind = iota // another constant, comparison, count or type
	Swap                // another attribute
	Drop                // the condition is given up
	Reshape             // an edit by a rule, which no trace follows
)

// Option is one way to change a choice.
type Option struct {
	ID     int
	Choice *Choice
	Kind   Kind
	Edits  []lazy.Edit
	After  string
	// At is where the change starts, if that is known. In a model's long list it can be far from where the operator does.
	At site.Position
	// Shape is equal for options that differ only in a constant. Of those, the one with the least Distance is the
	// smallest change.
	Shape    string
	Distance float64
	// Widens is set if the operator then gives every row that it gave before.
	Widens bool
	// Lists is set if it turns an equality into a test that several values pass, such as an IN.
	Lists bool
	// Weight is what a swap takes from MaxWeight. It is 1 unless the swap is a guess.
	Weight int
	// Discovered is set for a swap that the user did not suggest.
	Discovered bool
	// Loose is set if a trace follows the edit only roughly, so that only a run can show that it works.
	Loose bool
	// Tuning is the condition that an option with other constants stands for.
	Tuning *Tuning
	// Among is how many constants the search could choose from, if this one was tuned to meet an aggregate's value that was asked
	// for. It is 0 for any other option, such as a constant that only lets the compatible rows through.
	Among int
}

// MaxWeight bounds the swaps of one repair, whose combinations would otherwise multiply the traced rows.
const MaxWeight = 5

// Offer adds an option to the choice, unless it has one with the same effect, and returns the one that it has.
func (c *Choice) Offer(o Option) *Option {
	for i := range o.Edits {
		o.Edits[i].Call = Call(c.Operator)
	}
	if o.After == "" {
		o.After = c.spliced(o.Edits)
	}
	if c.options[o.After] == nil {
		c.choices.options++
		o.ID, o.Choice, o.Shape = c.choices.options, c, cmp.Or(o.Shape, o.After)
		c.options[o.After] = &o
	}
	return c.options[o.After]
}

// Setting is a combination of changes: one option for each of some choices, sorted by choice. The empty setting is the query
// as written.
type Setting []*Option

// With combines two settings. It reports false if they disagree on a choice.
func (s Setting) With(other Setting) (Setting, bool) {
	both := slices.Concat(s, other)
	slices.SortFunc(both, func(a, b *Option) int { return a.Choice.ID - b.Choice.ID })
	both = slices.Compact(both)
	for i := 1; i < len(both); i++ {
		if both[i].Choice == both[i-1].Choice {
			return nil, false
		}
	}
	return both, true
}

// Only keeps the options that pass a test.
func (s Setting) Only(test func(*Option) bool) Setting {
	var kept Setting
	for _, o := range s {
		if test(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// Key is equal for equal settings.
func (s Setting) Key() string {
	var key []byte
	for _, o := range s {
		key = append(strconv.AppendInt(key, int64(o.ID), 36), ',')
	}
	return string(key)
}

// Shape is equal for settings that differ only in their constants.
func (s Setting) Shape() string {
	var b strings.Builder
	for _, o := range s {
		fmt.Fprintf(&b, "%d%q", o.Choice.ID, o.Shape)
	}
	return b.String()
}

// Weight sums the weights of the swaps.
func (s Setting) Weight() int {
	weight := 0
	for _, o := range s {
		weight += o.Weight
	}
	return weight
}

// Apply makes the setting's edits to the query, whose plan is root.
func (s Setting) Apply(q *lazy.Frame, root plan.Node) (*lazy.Frame, error) {
	var edits []lazy.Edit
	for _, o := range s {
		if q.Hides(Call(o.Choice.Operator)) {
			return nil, errors.New("the change lies within a frame that has no code")
		}
		edits = append(edits, o.Edits...)
	}
	aliases := slices.DeleteFunc(keepNames(root, edits), func(e lazy.Edit) bool { return q.Hides(e.Call) })
	return q.Edited(append(edits, aliases...))
}
