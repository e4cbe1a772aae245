package slip

// This file guesses at conditions in the stages of a large query, whose rows are too far from the result to learn from.

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// far reports whether a block is in a stage of a large query.
func (c *Case) far(b *outline.Block) bool { return c.Staged && b.Call != c.Frame }

// mostLabels is the most values of a column that says what state a row is in.
const mostLabels = 6

// guessConditions offers other labels and dates for those that a block tests, and the filters that it may have forgotten.
func guessConditions(c *Case, b *outline.Block) {
	if !c.Staged {
		return
	}
	if eachTest(guessDates)(c, b); c.Read == nil {
		return
	}
	eachTest(guessLabels)(c, b)
	if !b.Filters() || len(b.Items) == 1 && b.Items[0].Class == "STAR" && len(b.Clauses) == 0 { // the next block sees the same rows
		return
	}
	columns := b.Filterable()
	for _, column := range columns {
		if !untested(b, column) {
			continue
		}
		// A filter is likeliest on a column that the query has no other use for, and in a block that reads one table.
		hope := 2.0
		if !c.Read[column.Ref.Column] {
			hope += 2
		}
		if len(b.Tables) > 1 {
			hope -= 2
		}
		tests := usualTests(b, column)
		for i, text := range tests {
			c.offer(Edit{Cost: 4.5 + choice(len(columns)) + float64(i), Hope: hope, Among: len(tests), Guessed: true, Patch: added(b, column, text)})
		}
	}
}

// guessLabels tries each label that a test does not name, in the place of its only one and beside those that it has.
func guessLabels(c *Case, t test) {
	source, op := t.source(), t.op()
	if source == nil || source.Type.Kind != types.KindText || len(source.Distinct) > 2*mostLabels || op != "=" && op != "<>" && op != "IN" || !t.againstConstants() {
		return
	}
	named := lists.Map(t.others, func(other outline.Expr) any {
		value, _ := other.Constant()
		return value
	})
	written := strings.Join(lists.Map(t.others, outline.Expr.Written), ", ")
	in := map[bool]string{false: " IN (", true: " NOT IN ("}[t.negated || op == "<>"]
	among := len(source.Distinct) - 1
	for _, value := range source.Distinct {
		if slices.Contains(named, value) {
			continue
		}
		label, wider := literal(value, source.Type), 3.0
		if op != "IN" {
			c.offer(Edit{Cost: 3 + choice(among), Among: among, Patch: t.Edit(t.others[0].Put(label))})
			wider = 4.5
		}
		c.offer(Edit{Cost: wider + choice(among), Among: among, Patch: t.Becomes(t.subject.Written() + t.Block.Word(in) + written + ", " + label + ")")})
	}
}

var writtenDate = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// guessDates moves a date that bounds a range by a month, a day or a year.
func guessDates(c *Case, t test) {
	op := t.op()
	if !t.againstConstants() || op != "BETWEEN" && !slices.Contains([]string{"<", "<=", ">", ">="}, op) {
		return
	}
	for i, bound := range t.others {
		old := writtenDate.FindString(bound.Written())
		date, err := time.Parse(time.DateOnly, old)
		if err != nil {
			continue
		}
		outwards := 1
		if op[0] == '>' || op == "BETWEEN" && i == 0 {
			outwards = -1
		}
		for j, way := range []int{outwards, -outwards} {
			month := date.AddDate(0, way, 0)
			if next := date.AddDate(0, 0, 1); next.Day() == 1 { // the end of a month stays one
				month = next.AddDate(0, way, -1)
			}
			for k, moved := range []time.Time{month, date.AddDate(0, 0, way), date.AddDate(way, 0, 0)} {
				text := strings.Replace(bound.Written(), old, moved.Format(time.DateOnly), 1)
				c.offer(Edit{Cost: 4 + float64(j) + 0.25*float64(k), Among: 6, Patch: t.Edit(bound.Put(text))})
			}
		}
	}
}

// untested reports whether no condition of a block reads a column.
func untested(b *outline.Block, column *outline.Column) bool {
	return column.Ref.Op == plan.OpColumn && !slices.ContainsFunc(b.Clauses, func(clause *outline.Clause) bool {
		return clause.Has(func(e outline.Expr) bool { return e.Column() == column })
	})
}

// usualTests lists the tests of a flag, a state or a time of deletion, those that keep the most rows first.
func usualTests(b *outline.Block, column *outline.Column) []string {
	source, t := column.Source(), column.Type()
	rows := func(value any) int {
		if source == nil {
			return 0
		}
		return source.Counts[profile.Key(value)]
	}
	switch {
	case t.Kind == types.KindBool && rows(false) > rows(true):
		return []string{b.Word("NOT ") + column.Spelt, column.Spelt}
	case t.Kind == types.KindBool:
		return []string{column.Spelt, b.Word("NOT ") + column.Spelt}
	case source == nil:
		return nil
	case t.Kind != types.KindText && 2*source.Nulls > source.Rows && source.Nulls < source.Rows:
		return []string{column.Spelt + b.Word(" IS NULL")}
	case t.Kind != types.KindText || len(source.Distinct) < 2 || len(source.Distinct) > mostLabels:
		return nil
	}
	labels := slices.Clone(source.Distinct)
	slices.SortStableFunc(labels, func(x, y any) int { return rows(y) - rows(x) })
	if 2*rows(labels[0]) < source.Rows { // no state is the usual one
		return nil
	}
	tests := []string{column.Spelt + " = " + literal(labels[0], t)}
	for i := 1; i < len(labels) && len(labels) > 2; i++ {
		tests = append(tests, column.Spelt+" <> "+literal(labels[i], t))
	}
	return tests
}
