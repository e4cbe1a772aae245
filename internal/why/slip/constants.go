package slip

// This file has the rules for a CASE and for the constants within an expression, which no learnt condition reaches.

import (
	"math"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// token is a word, a symbol or a constant, in the smallest expression that has more than it.
type token struct {
	outline.Expr
	at int
}

func (t token) key(offset int) string { return t.Text.Key(t.at + offset) }
func (t token) written() string       { return t.Text.Of(t.Text.Tokens[t.at].Span) }

// number returns the value of a token that is one.
func (t token) number() (float64, bool) {
	text := t.written()
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && text[0] <= '9'
}

// mostTokens bounds those of one expression that are looked at.
const mostTokens = 300

func eachToken(apply func(*Case, token)) func(*Case, *outline.Block) {
	return func(c *Case, b *outline.Block) {
		for _, whole := range b.Exprs() {
			start, around := whole.Text.First(whole.Span), make([]outline.Expr, mostTokens)
			for e := range whole.All() {
				first, last := e.Tokens()
				for i := max(first, start); first < last && e.Class != "CONSTANT" && i <= min(last, start+mostTokens-1); i++ {
					around[i-start] = e
				}
			}
			for i, e := range around {
				if e.Expr != nil && e.Class != "SUBQUERY" {
					apply(c, token{e, start + i})
				}
			}
		}
	}
}

// retoken offers another text for a token, also where its expression is repeated.
func (c *Case) retoken(t token, edit Edit, text string) {
	first, _ := t.Tokens()
	edit.Hope += c.suspect(t.Expr)
	c.everywhere(t.Expr, edit, func(twin outline.Expr) outline.Patch {
		start, _ := twin.Tokens()
		put := twin.PutTokens(start+t.at-first, start+t.at-first, "")
		put.Text = text
		return twin.Edit(put)
	})
}

// ratio returns how many times as large a wanted column is as the result's, if that holds for its total and for both its ends.
func ratio(s *symptom.Symptom, i int) (float64, bool) {
	if s.Pair[i] < 0 || s.Fit[i] == 1 {
		return 0, false
	}
	got, want := s.Got.Values[s.Pair[i]], s.Wanted.Values[i]
	if !got.Type.Numeric() || !want.Type.Numeric() || got.Rows != want.Rows || len(got.Distinct) == 0 || len(want.Distinct) == 0 {
		return 0, false
	}
	r := symptom.Total(want) / symptom.Total(got)
	agree := func(a, b any) bool {
		x, _ := profile.Number(a)
		y, _ := profile.Number(b)
		return math.Abs(x*r-y) <= 0.01*math.Abs(y)
	}
	return r, r > 0 && !math.IsInf(r, 0) && agree(got.Distinct[0], want.Distinct[0]) && agree(got.Distinct[len(got.Distinct)-1], want.Distinct[len(want.Distinct)-1])
}

// short writes a number with the fewest digits that come very near it, and counts those. It gives 0 for more than four.
func short(x float64) (text string, digits int) {
	for digits = 1; digits <= 4; digits++ {
		if y, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); math.Abs(y-x) <= 2e-4*x {
			return strconv.FormatFloat(y, 'f', -1, 64), digits
		}
	}
	return "", 0
}

// rescale mends a column that is wrong by one factor throughout: it changes a factor or a divisor, or converts to another unit.
func rescale(c *Case, b *outline.Block) {
	for i, j := range c.Symptom.Pair {
		r, ok := ratio(c.Symptom, i)
		if !ok {
			continue
		}
		eachToken(func(c *Case, t token) {
			x, isNumber := t.number()
			rate := t.at > 1 && token{t.Expr, t.at - 2}.written() == "1" // as in 1 - 0.15
			switch {
			case t.key(-1) == "/":
				x /= r
			case t.key(-1) == "*" || t.key(1) == "*":
				x *= r
			case rate && t.key(-1) == "+":
				x = (1+x)*r - 1
			case rate && t.key(-1) == "-":
				x = 1 - (1-x)*r
			default:
				return
			}
			if text, digits := short(x); isNumber && digits > 0 && t.Kind != "Where" && text != t.written() {
				c.retoken(t, Edit{Cost: 3 + 0.7*float64(digits), Hope: 5, Among: int(math.Pow10(digits + 1)), Tuned: true}, text)
			}
		})(c, b)
		item := c.item(b, j)
		if item == nil || !item.Gives[0].Type.Numeric() {
			continue
		}
		for op, x := range []float64{r, 1 / r} {
			if text, _ := short(x); slices.Contains([]string{"10", "12", "24", "60", "100", "1000", "1024", "3600", "60000", "86400", "1000000"}, text) {
				operand := item.Written()
				if item.Find("+", "-") >= 0 {
					operand = "(" + operand + ")"
				}
				c.offer(Edit{Cost: 5, Hope: 5, Among: 22, Patch: append(item.Becomes(operand+[]string{" * ", " / "}[op]+text), c.keptPath(item)...)})
			}
		}
	}
}

// counted lists the functions whose whole numbers are easily off by one.
var counted = []string{"substr", "substring", "left", "right", "split_part", "lag", "lead", "ntile", "nth_value", "array_extract", "list_extract"}

// recountPlaces moves by one a place in a text or a list, an offset, or the length of a window's frame or of an interval.
func recountPlaces(c *Case, t token) {
	n, err := strconv.Atoi(t.written())
	if err != nil || !slices.Contains(counted, t.Called()) && t.key(1) != "PRECEDING" && t.key(1) != "FOLLOWING" && t.key(-1) != "INTERVAL" && t.key(-1) != "[" {
		return
	}
	for _, other := range []int{n - 1, n + 1} {
		if other >= 0 {
			c.retoken(t, Edit{Cost: 4.5, Among: 2}, strconv.Itoa(other))
		}
	}
}

// anyText is how many choices it counts for to copy a text from the wanted rows, which meets any goal.
const anyText = 64

// relabel puts a wanted text in the place of one that an item gives and that is not wanted.
func relabel(c *Case, t token) {
	s := c.Symptom
	if t.Kind != "Select" && t.Kind != "Agg" && t.Kind != "With" || t.key(-1) != "THEN" && t.key(-1) != "ELSE" && t.Type != "OPERATOR_COALESCE" {
		return
	}
	for i, j := range s.Pair {
		if j < 0 || s.Fit[i] == 1 || s.Wanted.Values[i].Type.Kind != types.KindText {
			continue
		}
		got, want := s.Got.Values[j], s.Wanted.Values[i]
		absent := slices.DeleteFunc(slices.Clone(want.Distinct), got.Has)
		if len(absent) <= 4 && slices.ContainsFunc(got.Distinct, func(old any) bool { return !want.Has(old) && quote.Text(profile.Key(old)) == t.written() }) {
			for _, value := range absent {
				c.retoken(t, Edit{Cost: 3 + choice(len(absent)), Hope: 3, Among: anyText * len(absent)}, quote.Text(profile.Key(value)))
			}
		}
	}
}

// otherwise takes out an ELSE 0, which a count and an average take for a value, or adds one.
func otherwise(c *Case, e outline.Expr) {
	first, last := e.Tokens()
	switch {
	case e.Class != "CASE" || e.Text.Key(first) != "CASE" || e.Text.Tokens[first].Pair != last:
	case e.Text.Key(last-2) == "ELSE" && token{e, last - 1}.written() == "0":
		c.offer(Edit{Cost: 3, Hope: c.suspect(e), Patch: e.Edit(e.Cut(last-2, last-1))})
	case e.Text.Key(last-2) == "THEN":
		c.offer(Edit{Cost: 4, Hope: c.suspect(e), Patch: e.Edit(e.After(last-1, e.Block.Word(" ELSE 0")))})
	}
}

// reorderBranches exchanges two branches of a CASE, since the first hides the second where both hold.
func reorderBranches(c *Case, e outline.Expr) {
	first, last := e.Tokens()
	if e.Class != "CASE" || e.Text.Key(first) != "CASE" || e.Text.Key(first+1) != "WHEN" {
		return
	}
	var starts []int // of each branch, and of what follows the last
	for i := first + 1; i <= e.Text.Tokens[first].Pair && i <= last && len(starts) <= min(len(e.Checks), mostMembers); i = max(i, e.Text.Tokens[i].Pair) + 1 {
		if slices.Contains([]string{"WHEN", "ELSE", "END"}, e.Text.Key(i)) {
			starts = append(starts, i)
		}
	}
	for i := 2; i < len(starts); i++ {
		a, b := e.Text.Between(starts[i-2], starts[i-1]-1), e.Text.Between(starts[i-1], starts[i]-1)
		c.offer(Edit{Cost: 4, Hope: c.suspect(e), Patch: e.Edit(lazy.Edit{Span: a, Text: e.Text.Of(b)}, lazy.Edit{Span: b, Text: e.Text.Of(a)})})
	}
}

// retest gives a test in an item or in HAVING another constant: another value of a column that has few, or a round bound nearby.
func retest(c *Case, t test) {
	having := t.Block.Clause("HAVING")
	if len(t.others) != 1 || t.Class != "COMPARISON" || t.others[0].Class == "CAST" || t.Kind == "Join" ||
		t.Kind == "Where" && (having == nil || !having.Has(func(e outline.Expr) bool { return e.Expr == t.Expr.Expr })) {
		return
	}
	old, _ := t.others[0].Constant()
	x, isNumber := old.(float64)
	var values []string
	switch source := t.source(); {
	case old == nil:
	case t.op() == "=" || t.op() == "<>":
		for i := 0; source != nil && profile.Plain(source.Type) && len(source.Distinct) <= 2*mostPaired && i < len(source.Distinct); i++ {
			values = append(values, literal(source.Distinct[i], source.Type))
		}
	case isNumber && x > 0:
		for _, times := range []float64{0.1, 1, 10} {
			for _, round := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9} {
				y := round * times * math.Pow10(int(math.Floor(math.Log10(x))))
				if text, _ := short(y); y >= x/5 && y <= 5*x && (x != math.Trunc(x) || y == math.Trunc(y)) {
					values = append(values, text)
				}
			}
		}
	}
	for _, value := range values {
		c.everywhere(t.Expr, Edit{Cost: 4.5 + choice(len(values)), Hope: c.suspect(t.Expr), Among: len(values), Tuned: len(values) > 2}, func(twin outline.Expr) outline.Patch {
			if same, ok := testOf(twin); ok && len(same.others) == 1 {
				return same.Edit(same.others[0].Put(value))
			}
			return nil
		})
	}
}
