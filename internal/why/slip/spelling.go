package slip

// This file has the rules for text that is compared with a column.

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// spelling is a value that may be meant by a text.
type spelling struct {
	value string
	cost  float64
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// abbreviates reports whether a text has some letters of another in their order, and the first.
func abbreviates(short, long string) bool {
	if len(short) < 2 || len(short) >= len(long) || short[0] != long[0] {
		return false
	}
	for _, r := range short {
		i := strings.IndexRune(long, r)
		if i < 0 {
			return false
		}
		long = long[i+1:]
	}
	return true
}

// longestText bounds the texts that are compared letter by letter.
const longestText = 100

// spellings lists the values of a column that are nearest to a text. Only one that is the text itself costs nothing.
func spellings(column *profile.Column, text string) (near []spelling) {
	if column == nil || column.Type.Kind != types.KindText || len(text) > longestText {
		return nil
	}
	if column.Has(text) {
		return []spelling{{text, 0}}
	}
	want := letters(text)
	for _, value := range column.Distinct {
		s := spelling{value: value.(string)}
		if len(s.value) > longestText {
			continue
		}
		have := letters(s.value)
		slips := max(1, len(want)/3)
		switch {
		case strings.EqualFold(strings.TrimSpace(s.value), strings.TrimSpace(text)) || have == want && want != "":
			s.cost = 1
		case len(want) > 3 && len(have) <= len(want)+slips && len(want) <= len(have)+slips && levenshtein.ComputeDistance(have, want) <= slips:
			s.cost = 1.5 + 0.5*float64(levenshtein.ComputeDistance(have, want))
		case min(len(want), len(have)) > 2 && (strings.Contains(have, want) || strings.Contains(want, have)):
			s.cost = 4 - float64(min(len(want), len(have)))/float64(max(len(want), len(have)))
		case len(column.Distinct) <= 300 && (abbreviates(want, have) || abbreviates(have, want)):
			s.cost = 4.5
		default:
			continue
		}
		near = append(near, s)
	}
	slices.SortStableFunc(near, func(a, b spelling) int { return cmp.Compare(a.cost, b.cost) })
	return near[:min(len(near), 3)]
}

// texts lists the operands of a test that are text, and gives each without the signs of a pattern.
func (t test) texts() (operands []outline.Expr, texts []string) {
	for _, other := range t.others[:min(len(t.others), mostMembers)] {
		if value, _ := other.Constant(); other.Class != "CAST" {
			if text, ok := value.(string); ok {
				if t.likes() {
					text = strings.Trim(text, "%")
				}
				operands, texts = append(operands, other), append(texts, text)
			}
		}
	}
	return operands, texts
}

func (t test) likes() bool { return t.op() == "LIKE" || t.op() == "ILIKE" }

func (t test) source() *profile.Column {
	if column := t.subject.Column(); column != nil {
		return column.Source()
	}
	return nil
}

// unheld reports whether no value of the tested column passes for a text.
func (t test) unheld(text string) bool {
	column := t.source()
	if column == nil || !t.likes() {
		return column != nil && !column.Has(text)
	}
	return !slices.ContainsFunc(column.Distinct, func(value any) bool { return strings.Contains(profile.Key(value), text) })
}

// respell puts a value of the column in place of a text that it lacks. Where a list lacks several, they change together.
func respell(c *Case, t test) {
	operands, texts := t.texts()
	var together outline.Patch
	worst := 0.0
	for i, text := range texts {
		near := spellings(t.source(), text)
		if len(near) == 0 || near[0].cost == 0 || t.likes() || mistaken[t.op()] != nil && t.op() != "=" && t.op() != "<>" {
			continue
		}
		for _, s := range near {
			c.offer(Edit{Cost: s.cost + 0.5, Hope: 2, Among: len(near) - 1, Patch: t.Edit(operands[i].Put(quote.Text(s.value)))})
		}
		together, worst = append(together, operands[i].Becomes(quote.Text(near[0].value))...), max(worst, near[0].cost)
	}
	if len(together) > 1 {
		c.offer(Edit{Cost: worst + 0.4, Hope: 3, Patch: together})
	}
	if column := t.source(); column != nil && len(texts) > 0 && len(texts) == len(t.others) && slices.Contains([]string{"=", "<>", "IN"}, t.op()) {
		foldSpellings(c, t, column)
	}
}

// foldSpellings tests a column without its letter case and outer spaces, where the data itself has several spellings of a value. A table
// may have those beyond the rows that were read.
func foldSpellings(c *Case, t test, column *profile.Column) {
	fold := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	operands, texts := t.texts()
	edits, variants := []lazy.Edit{t.subject.Put("lower(trim(" + t.subject.Written() + "))")}, map[string]int{}
	for _, value := range column.Distinct {
		variants[fold(profile.Key(value))]++
	}
	for i, text := range texts {
		edits = append(edits, operands[i].Put(quote.Text(fold(text))))
	}
	if slices.ContainsFunc(texts, func(text string) bool { return variants[fold(text)] > 1 }) {
		c.plain(2, t.Edit(edits...))
	} else if !column.Table.Whole && c.Symptom != nil && column.Type.Kind == types.KindText {
		c.plain(3.5, t.Edit(edits...))
	}
}

// repattern tries = for LIKE and back, the other letter case, and the wildcards at other ends.
func repattern(c *Case, t test) {
	operands, texts := t.texts()
	if len(texts) != 1 || len(t.others) != 1 || t.mirrored || !t.likes() && t.op() != "=" && t.op() != "<>" {
		return
	}
	text, not := texts[0], map[bool]string{true: "NOT "}[t.negated]
	as := func(op, constant string) outline.Patch {
		return t.Becomes(t.subject.Written() + " " + t.Block.Word(op) + " " + quote.Text(constant))
	}
	if t.likes() {
		for _, s := range spellings(t.source(), text) {
			c.plain(3+s.cost, as(map[bool]string{false: "=", true: "<>"}[t.negated], s.value))
		}
	}
	written, _ := operands[0].Constant()
	for i, pattern := range []string{"%" + text + "%", text + "%", "%" + text, text} {
		for j, op := range []string{"LIKE", "ILIKE"} {
			if pattern == written && (op == t.op() || op == "LIKE" && !t.likes()) || !t.matchesOthers(pattern, j == 1) {
				continue
			}
			cost := 3 + 0.4*float64(i%3)
			if pattern != written {
				cost++
			}
			if op != t.op() && (t.likes() || j == 1) {
				cost += 0.7
			}
			c.plain(cost, as(not+op, pattern))
		}
	}
}

// matchesOthers reports whether a pattern may pass other values than the test does, and any at all.
func (t test) matchesOthers(pattern string, folded bool) bool {
	column := t.source()
	if column == nil || !column.Table.Whole {
		return t.likes()
	}
	constant, _ := t.others[0].Constant()
	written, some, others := constant.(string), false, false
	for _, value := range column.Distinct {
		text := profile.Key(value)
		passes := matches(text, pattern, folded)
		some, others = some || passes, others || passes != (text == written || t.likes() && matches(text, written, t.op() == "ILIKE"))
	}
	return some && others || strings.ContainsAny(strings.Trim(pattern, "%"), "%_") && t.likes()
}

// matches takes only the wildcards at the ends of a pattern for such.
func matches(text, pattern string, folded bool) bool {
	if folded {
		text, pattern = strings.ToLower(text), strings.ToLower(pattern)
	}
	core := strings.Trim(pattern, "%")
	switch before, after := strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%"); {
	case before && after:
		return strings.Contains(text, core)
	case before:
		return strings.HasSuffix(text, core)
	case after:
		return strings.HasPrefix(text, core)
	default:
		return text == core
	}
}

// seekConstant tests another column: one that has the text, or nearly.
func seekConstant(c *Case, t test) {
	operands, texts := t.texts()
	own := t.subject.Column()
	if own == nil || len(texts) == 0 || own.Type().Temporal() {
		return
	}
	cost := 5.5
	if t.unheld(texts[0]) {
		cost = 2.5
	}
	for _, other := range t.Block.Columns {
		near := spellings(other.Source(), texts[0])
		if other == own || len(near) == 0 || near[0].cost > 3 && !t.likes() || near[0].cost > 0 && cost > 3 {
			continue
		}
		patch := t.Edit(t.subject.Put(other.Spelt))
		if !t.likes() {
			edits := patch.Edits()
			for i, text := range texts {
				if near := spellings(other.Source(), text); len(near) > 0 && near[0].cost > 0 {
					edits = append(edits, operands[i].Put(quote.Text(near[0].value)))
				}
			}
			patch = t.Edit(edits...)
		}
		c.offer(Edit{Cost: cost + near[0].cost, Hope: 1, Among: 2, Patch: patch})
	}
}
