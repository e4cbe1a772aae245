package audit

// This file finds constants that the data spells otherwise. spelling.go says which texts are near.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// sought is a text constant that a test looks for.
type sought struct {
	test, operand, constant *plan.Expr
	text                    string
}

// member reports whether the text is sought among the members of a list.
func (s sought) member() bool { return s.operand.Type.Kind == types.KindList }

func textConstant(e *plan.Expr) (string, bool) {
	text, ok := e.Uncast().Value.(string)
	return text, ok && e.Uncast().Op == plan.OpLiteral && e.Type.Kind == types.KindText
}

// soughtBy lists the text constants of a test.
func soughtBy(test *plan.Expr) (all []sought) {
	operand, candidates := test.Args[0], test.Args[1:]
	switch test.Op {
	case plan.OpEq, plan.OpNe, plan.OpSame, plan.OpDiffers:
		if len(operand.Reads()) == 0 {
			operand, candidates = test.Args[1], test.Args[:1]
		}
	case plan.OpIn:
	case plan.OpLike, plan.OpILike, "contains", "starts_with", "ends_with":
		if len(candidates) > 1 { // it has an escape character
			return nil
		}
	default:
		return nil
	}
	t := operand.Type
	if t.Kind == types.KindList {
		t = t.Elem
	}
	for _, e := range candidates {
		if text, ok := textConstant(e); ok && len(operand.Reads()) > 0 && t.Kind == types.KindText && strings.Trim(text, "% ") != "" {
			all = append(all, sought{test: test, operand: operand, constant: e, text: text})
		}
	}
	return all
}

// pattern returns the pattern of LIKE that the test amounts to, or nothing if it compares whole texts.
func (s sought) pattern() string {
	switch {
	case s.member():
		return ""
	case s.test.Op == plan.OpLike && strings.ContainsAny(s.text, "%_"), s.test.Op == plan.OpILike:
		return s.text
	default:
		return map[plan.Op]string{"contains": "%" + s.text + "%", "starts_with": s.text + "%", "ends_with": "%" + s.text}[s.test.Op]
	}
}

// nearMissConstant finds a text that no row of its source has, although some row has one that is nearly the same.
func nearMissConstant(c *check) {
	var groups [][]sought
	for test := range c.tests() {
		for _, s := range soughtBy(test) {
			i := slices.IndexFunc(groups, func(g []sought) bool {
				return s.pattern() == "" && g[0].pattern() == "" && (g[0].test == s.test || g[0].operand.Key() == s.operand.Key())
			})
			if i < 0 {
				i, groups = len(groups), append(groups, nil)
			}
			groups[i] = append(groups[i], s)
		}
	}
	answers := c.fetch(lists.Map(groups, c.present)...)
	for i, g := range groups {
		unseen := slices.DeleteFunc(g, func(s sought) bool {
			return slices.ContainsFunc(answers[i], func(row []any) bool { return row[0] == s.text || s.pattern() != "" })
		})
		if len(unseen) > 0 {
			c.nearValues(unseen)
		}
	}
}

// values returns a plan with the values that a constant is sought among, and the expression that reads them.
func (c *check) values(s sought) (plan.Node, *plan.Expr) {
	rows := valuesOf(rowsFor(c.node, s.operand), s.operand)
	if s.member() {
		return compose.Explode(rows, rows.Columns()[0].Ref(), false)
	}
	return rows, rows.Columns()[0].Ref()
}

// present returns the probe for those of a group's constants that are among the first rows to have any. The scan then stops.
func (c *check) present(g []sought) plan.Node {
	exprs := append(lists.Map(g, func(s sought) *plan.Expr { return s.constant }), g[0].operand, plan.Text(g[0].pattern()))
	return c.shared("present"+string(g[0].test.Op), c.node, exprs, func() plan.Node { return c.glance(g) })
}

func (c *check) glance(g []sought) plan.Node {
	const glance = 4096
	values, value := c.values(g[0])
	if g[0].pattern() != "" {
		return compose.Limit(compose.Select(atLeast(compose.Filter(values, call(g[0].test.Op, value, g[0].constant)), 1), plan.Bool(true)), 1, 0)
	}
	texts := lists.Map(g, func(s sought) *plan.Expr { return plan.Text(s.text) })
	having := compose.Filter(values, call(plan.OpIn, append([]*plan.Expr{value}, texts...)...))
	found, _, _ := compose.Group(atLeast(having, min(glance, 1+glance*int64(len(g)-1))), []*plan.Expr{value})
	return found
}

// nearValues reports those constants of a group that no row has, and for which the data has another spelling.
func (c *check) nearValues(g []sought) {
	values, value := c.values(g[0])
	distinct, keys, counts := compose.Group(values, []*plan.Expr{value}, countRows())
	near := compose.Filter(distinct, nearAny(keys[0], g))
	const most = 1000
	answers := c.fetch(compose.Limit(compose.Sort(near, plan.SortKey{Expr: counts[0], Descending: true}), most, 0))[0]
	if len(answers) == most && g[0].pattern() == "" {
		compose.Check(errors.New("it lists too many rare values"))
	}
	for _, s := range g {
		if s.pattern() == "" && slices.ContainsFunc(answers, func(row []any) bool { return row[0] == s.text }) {
			continue // a rare one, which the glance did not reach
		}
		var spellings []spelling
		for _, row := range answers {
			if text, distance, ok := s.respelt(row[0].(string)); ok && !c.seeks(s.operand, text) {
				if i := slices.IndexFunc(spellings, func(other spelling) bool { return other.text == text }); i >= 0 {
					spellings[i].rows += whole(row[1])
				} else {
					spellings = append(spellings, spelling{text, distance, whole(row[1])})
				}
			}
		}
		slices.SortStableFunc(spellings, func(a, b spelling) int { return a.distance - b.distance })
		if len(spellings) > 0 {
			c.reportSpellings(s, spellings)
		}
	}
}

// spelling is a constant as the data has it.
type spelling struct {
	text     string
	distance int // 0 if it differs only in case, spaces or accents
	rows     int64
}

// seeks reports whether the query looks for a text in the same column too. It then lists both spellings on purpose.
func (c *check) seeks(operand *plan.Expr, text string) bool {
	same := func(s sought) bool { return s.text == text && s.operand.Key() == operand.Key() }
	return plan.HasExpr(c.root, func(e *plan.Expr) bool {
		return e.Has(func(test *plan.Expr) bool { return len(test.Args) > 1 && slices.ContainsFunc(soughtBy(test), same) })
	})
}

func (c *check) reportSpellings(s sought, spellings []spelling) {
	operator, best := c.node.Origin(), spellings[0]
	rows, operand := source(rowsFor(c.node, s.operand), s.operand)
	op, how, has := s.test.Op, "", verb(best.rows, "has", "have")
	if s.pattern() != "" {
		how, has = " like", has+" one like"
	} else if !s.member() {
		op = plan.OpEq
	}
	f := &Finding{
		Message: fmt.Sprintf("No row has %s%s %s, but %s %s %s.", unqualified(operator, s.operand.Uncast()), how, clipped(quote.Text(s.text)),
			wording.Counted(best.rows, "row"), has, clipped(quote.Text(best.text))),
		Evidence: shown(compose.Filter(rows, call(op, operand, plan.Text(best.text))), rows), subject: s.text,
	}
	f.offer = func() {
		alike := slices.DeleteFunc(slices.Clone(spellings), func(other spelling) bool { return other.distance > 0 })
		if s.test.Op == plan.OpLike && len(alike) > 0 && placed(operator, s.operand, s.constant) {
			text := tokens(operator, s.constant.Uncast().Span)
			if word := text.First(s.constant.Uncast().Span) - 1; text.Key(word) == "LIKE" && strings.EqualFold(alike[0].text, s.text) {
				defer f.fix(c.within(operator, s.test.Span, lazy.Edit{Span: text.Tokens[word].Span, Text: "ILIKE"}))
			}
		}
		if len(alike) > 1 && s.test.Op == plan.OpEq && placed(operator, s.test, s.operand) {
			texts := lists.Map(alike, func(other spelling) string { return quote.Text(other.text) })
			f.fix(c.replaced(operator, s.test.Span, bracketed(operator, s.operand)+" IN ("+strings.Join(texts, ", ")+")"))
		}
		for _, other := range spellings[:min(len(spellings), mostRepairs)] {
			f.fix(c.respelt(s, other.text))
		}
	}
	c.report(c.node, f)
}

// respelt returns the option that puts another text in a constant's place.
func (c *check) respelt(s sought, text string) *change.Option {
	operator := c.node.Origin()
	span, texts := s.constant.Uncast().Span, []string{quote.Text(text)}
	if s.test.Op == plan.OpIn && (!placed(operator, s.constant) || fromList(s.test)) {
		members := slices.Clone(s.test.Args[1:])
		members[slices.Index(members, s.constant)] = plan.Text(text)
		span, texts = membersOf(operator, s.test, members)
	}
	if !span.Known() {
		return nil
	}
	edit := lazy.Edit{Span: span, Text: strings.Join(texts, ", ")}
	if test := s.test.Span; test.Known() && test.Start <= span.Start && span.End <= test.End {
		return c.choices.At(operator, c.kind.name+" "+s.text, test).Offer(change.Option{Edits: []lazy.Edit{edit}})
	}
	return c.edited(operator, edit)
}

// fromList reports whether the members of an IN come from one argument, and so have no places of their own.
func fromList(in *plan.Expr) bool {
	return len(in.Args) > 2 && in.Args[1].Uncast().Span == in.Args[2].Uncast().Span
}

// membersOf returns the span of the list of an IN, and the texts of other members that can take its place.
func membersOf(operator plan.Origin, in *plan.Expr, members []*plan.Expr) (span plan.Span, texts []string) {
	if !placed(operator, in.Args[0]) {
		return span, nil
	}
	text := tokens(operator, in.Args[0].Uncast().Span)
	list := text.Forward(text.Last(in.Args[0].Uncast().Span), "IN") + 1
	if text.Key(list-1) != "IN" {
		return span, nil
	}
	for _, e := range members {
		if e = e.Uncast(); e.Op == plan.OpLiteral {
			texts = append(texts, quote.Value(e.Value, e.Type))
		} else if placed(operator, e) {
			texts = append(texts, code(operator, e))
		}
	}
	if len(texts) == 0 {
		return span, nil
	}
	texts[0] = "(" + texts[0]
	texts[len(texts)-1] += ")"
	return text.Between(list, text.Tokens[list].Pair), texts
}
