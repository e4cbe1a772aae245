package display

// This file says an explanation in one sentence.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/diff"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// caveat says in a few words why a repair is not to be relied on, if it is not.
func caveat(r whynot.Repair) string {
	switch {
	case r.Wrong > 0:
		return "Leaves " + wording.Counted(r.Wrong, "row") + " wrong"
	case !r.Verified:
		return "Not verified"
	case r.Fitted:
		return "May be a coincidence"
	default:
		return ""
	}
}

// nouns has the plain word for each kind of operator that has one.
var nouns = map[string]string{
	"Where": "filter", "Join": "join", "Agg": "aggregation", "Select": "select list", "With": "computed column", "Sort": "sort",
	"OrderBy": "sort", "Limit": "limit", "Window": "window", "Union": "union", "Distinct": "DISTINCT",
}

// cause says where the result goes wrong, if an explanation is right. It is no surer than the best repair.
func cause(e evidence, ctes []string) string {
	r := e.Repairs[0]
	what := [2]string{"The row goes wrong", "The row may go wrong"}
	switch goal := witness.Of(r).Goal; {
	case goal == witness.Expected && r.Wrong > 0:
		what[1] = "Part of the difference may arise"
	case goal == witness.Expected:
		what = [2]string{"The difference arises", "The difference may arise"}
	case goal == witness.Unwanted:
		what = [2]string{"The row gets in", "The row may get in"}
	case slices.ContainsFunc(e.Operators, func(op whynot.Operator) bool {
		loss := e.losses[op.ID]
		return loss.Lost > 0 && loss.Extra == 0 || drops(op) && loss.Extra <= loss.Lost
	}):
		what = [2]string{"The row is lost", "The row may be lost"}
	}
	var places []string
	changed := slices.Concat(lists.Map(revisions(r), revision.places)...)
	for _, op := range e.Operators[:min(len(e.Operators), 3)] {
		place := "the " + cmp.Or(nouns[op.Kind], op.Kind)
		if op.Kind == "Select" && !slices.ContainsFunc(r.Changes, func(c whynot.Change) bool { return c.Operator.ID == op.ID && c.Before != "" }) {
			place = "the SELECT" // which gains a clause
		}
		if op.ID <= len(ctes) && ctes[op.ID-1] != "" {
			place += " in " + markup.Name(ctes[op.ID-1], 80)
		}
		// An operator can start far from its change, as an aggregation does at GROUP BY.
		if at := placeOf(op); at != "" && (changed == nil || slices.Contains(changed, at)) {
			place += " (" + at + ")"
		} else if changed != nil && len(e.Operators) == 1 {
			place += " (" + changed[0] + ")"
		}
		places = append(places, place)
	}
	if more := len(e.Operators) - len(places); more > 0 {
		places = append(places, wording.Counted(more, "more operator"))
	}
	if caveat(r) != "" {
		what[0] = what[1]
	}
	return what[0] + " at " + strings.Join(places, " and at ") + ":"
}

// placeOf says where an operator was written.
func placeOf(op whynot.Operator) string {
	switch at := markup.Name(op.Position.String(), 200); {
	case op.SQLLine == 0 || site.InCommand(op.Position):
		return at
	case at == "":
		return fmt.Sprintf("line %d of the SQL", op.SQLLine)
	default:
		return fmt.Sprintf("line %d of the SQL at %s", op.SQLLine, at)
	}
}

// gistOf says a change in a few words: whole if it is short, and otherwise only the part that differs.
func gistOf(c whynot.Change) string {
	const most = 70
	before, after := wording.Line(c.Before), wording.Line(c.After)
	switch {
	case before == "":
		return "add " + markup.Clip(after, most)
	case after == "" || after == "true":
		return "remove " + markup.Clip(before, most)
	case len(before)+len(after) <= most:
		return markup.Clip(before+" → "+after, 2*most)
	}
	was, is := diff.Words(before, after)
	taken, put := differing(was), differing(is)
	var swaps []string // if the change only puts words for others
	for i := 0; len(was) == len(is) && i < len(was) && was[i].Changed == is[i].Changed; i++ {
		if was[i].Changed {
			swaps = append(swaps, was[i].Text+" → "+is[i].Text)
		}
	}
	switch {
	case len(swaps) > 1 && !strings.ContainsAny(strings.Join(swaps, ""), "()"):
		return markup.Clip(strings.Join(swaps, ", "), 2*most)
	case taken == "" && put == "":
		return "other brackets"
	case taken == "":
		return "add " + markup.Name(put, most)
	case put == "":
		return "remove " + markup.Name(taken, most)
	default:
		return strings.Join(markup.Names([]string{taken, put}, most), " → ")
	}
}

// differing gives the text from the first change to the last, but for brackets and commas that it only shares with the rest.
func differing(runs []diff.Run) string {
	var text, pending string
	for _, r := range runs {
		if r.Changed && strings.Trim(r.Text, "(), ") != "" {
			text, pending = text+pending+r.Text, ""
		} else if text != "" {
			pending += r.Text
		}
	}
	text = strings.Trim(text, ", ")
	for strings.HasSuffix(text, ")") && strings.Count(text, ")") > strings.Count(text, "(") {
		text = text[:len(text)-1]
	}
	return text + strings.Repeat(")", max(0, strings.Count(text, "(")-strings.Count(text, ")")))
}
