package whynot_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/model"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

type (
	row  = model.Row
	step = model.Step
	edit = model.Edit
)

// generator also makes questions.
type generator struct{ model.Generator }

func newGenerator(seed, stream uint64) generator {
	return generator{model.Generator{Rand: rand.New(rand.NewPCG(seed, stream))}}
}

var oracleCases = flag.Int("oracle.cases", 80, "how many random questions TestAgainstOracle asks")

// question is a pattern over a modelled query's result, with its meaning in plain Go.
type question struct {
	text    string
	matches func(row) bool
}

func spell(value any) string { return strings.Replace(fmt.Sprint(value), "<nil>", "null", 1) }

func (g generator) question(missing row) question {
	key := func(r row) bool { return r["g"] == missing["g"] }
	if members, ok := missing["hs"].([]any); ok {
		h := members[g.IntN(len(members))].(row)["h"]
		count := func(r row) int {
			return len(slices.DeleteFunc(slices.Clone(r["hs"].([]any)), func(m any) bool { return m.(row)["h"] != h }))
		}
		if g.IntN(2) == 0 {
			return question{fmt.Sprintf("{hs: [{h: %s}, *]}", spell(h)), func(r row) bool { return count(r) > 0 }}
		}
		return question{
			fmt.Sprintf("{g: %s, hs: count({h: %s}) = %d}", spell(missing["g"]), spell(h), count(missing)),
			func(r row) bool { return key(r) && count(r) == count(missing) },
		}
	}
	switch h, known := missing["h"].(int64); {
	case g.IntN(5) == 0:
		return question{fmt.Sprintf("{g: %s}", spell(missing["g"])), key}
	case known && g.IntN(5) == 0:
		return question{fmt.Sprintf("{h: >= %d}", h), func(r row) bool { return r["h"] != nil && r["h"].(int64) >= h }}
	default:
		return question{
			fmt.Sprintf("{g: %s, h: %s}", spell(missing["g"]), spell(missing["h"])),
			func(r row) bool { return key(r) && r["h"] == missing["h"] },
		}
	}
}

func changing(edits ...edit) map[*step]*step {
	changed := map[*step]*step{}
	for _, e := range edits {
		changed[e.Of] = e.To
	}
	return changed
}

// ask picks a row that one or two random changes would bring in.
func (g generator) ask(query *step) (question, bool) {
	edits, result := query.Edits(), query.Eval(nil)
	for try := 0; try < 40 && len(edits) > 0; try++ {
		rows := query.Eval(changing(edits[g.IntN(len(edits))], edits[g.IntN(len(edits))]))
		slices.SortFunc(rows, func(a, b row) int { return strings.Compare(spell(a["g"])+spell(a["h"]), spell(b["g"])+spell(b["h"])) })
		if len(rows) == 0 {
			continue
		}
		missing := rows[g.IntN(len(rows))]
		if members, ok := missing["hs"].([]any); ok {
			slices.SortFunc(members, func(a, b any) int { return model.Order(a.(row)["h"], b.(row)["h"]) })
		}
		if q := g.question(missing); !slices.ContainsFunc(result, q.matches) {
			return q, true
		}
	}
	return question{}, false
}

// minimalExplanations tries every change of one operator and of two. A pair counts unless one of its operators is enough
// alone, with no swap or with the pair's own, or it tunes two constants to meet one number.
func minimalExplanations(query *step, q question, ids map[*step]int) map[string]bool {
	edits := query.Edits()
	found, alone, plain := map[string]bool{}, map[edit]bool{}, map[*step]bool{}
	for _, e := range edits {
		if slices.ContainsFunc(query.Eval(changing(e)), q.matches) {
			found[fmt.Sprint([]int{ids[e.Of]})], alone[e] = true, true
			plain[e.Of] = plain[e.Of] || !e.Swap
		}
	}
	var totals []*step
	numbers := 0
	for _, attribute := range []string{"g", "h"} {
		if own := query.Totals(attribute); len(own) > 0 && strings.Contains(q.text, attribute+":") {
			totals, numbers = append(totals, own...), numbers+1
		}
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return alone[e] || plain[e.Of] })
	for _, first := range edits {
		for _, second := range edits {
			if numbers == 1 && first.Tunes(totals) && second.Tunes(totals) {
				continue
			}
			key := fmt.Sprint([]int{ids[first.Of], ids[second.Of]})
			if ids[first.Of] < ids[second.Of] && !found[key] && slices.ContainsFunc(query.Eval(changing(first, second)), q.matches) {
				found[key] = true
			}
		}
	}
	return found
}

// number gives each step the ID that it has in the plan's graph, after so many other operators. It returns its own count of them.
func number(t *testing.T, db *engine.Session, s *step, before int, ids map[*step]int) int {
	graph, err := s.Frame(db).Plan(t.Context())
	require.NoError(t, err)
	count := len(plan.Graph(graph).Operators())
	if ids[s] = before + count; s.Kind == "Window" || s.Kind == "Rollup" {
		ids[s]-- // a last operator names its result
	}
	for _, input := range s.Inputs {
		before += number(t, db, input, before, ids)
	}
	return count
}

func bag(t *testing.T, q *engine.Frame) (map[string]int64, []row) {
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, r := range rows {
		text, err := json.Marshal(r)
		require.NoError(t, err)
		counts[string(text)]++
	}
	return counts, rows
}

func surplus(a, b map[string]int64) (n int64) {
	for text, count := range a {
		n += max(0, count-b[text])
	}
	return n
}

func assertBounds(t *testing.T, repair whynot.Repair, before, after map[string]int64, story string) {
	t.Helper()
	for bounds, n := range map[*whynot.Range]int64{&repair.Added: surplus(after, before), &repair.Removed: surplus(before, after)} {
		assert.True(t, bounds.Min <= n && n <= bounds.Max, "%s\n%s, but one count is %d", story, repair, n)
	}
}

func TestAgainstOracle(t *testing.T) {
	db := open(t)
	var expected, found, quickRepairs, quickWrong int
	for seed, asked := uint64(0), 0; asked < testengine.Cases(*oracleCases); seed++ {
		g := newGenerator(seed, 1)
		query, ids := g.Query(), map[*step]int{}
		q, ok := g.ask(query)
		if !ok {
			continue
		}
		asked++
		frame := query.Frame(db)
		number(t, db, query, 0, ids)
		graph, err := frame.Plan(t.Context())
		require.NoError(t, err)
		story := fmt.Sprintf("seed %d: %s\n%s", seed, q.text, graph)
		opts := givenAlternatives()
		before, _ := bag(t, frame)
		listed := map[string]bool{}
		for _, opts := range [][]whynot.Option{opts, append(opts, whynot.Quick())} {
			report, err := whynot.Explain(t.Context(), frame, whynot.Pattern(q.text), opts...)
			require.NoError(t, err, story)
			require.False(t, report.Present, story)
			for _, e := range report.Explanations {
				var operators []int
				for _, op := range e.Operators {
					operators = append(operators, op.ID)
				}
				for _, repair := range e.Repairs {
					after, rows := bag(t, repair.Query)
					for _, r := range rows { // the model has only integers, and a repair may put avg for sum
						if x, isFloat := r["h"].(float64); isFloat && (x == math.Floor(x) || strings.Contains(q.text, ">=")) {
							r["h"] = int64(math.Floor(x))
						}
					}
					works := slices.ContainsFunc(rows, q.matches)
					if repair.Verified {
						listed[fmt.Sprint(operators)] = true
						assert.True(t, works, "%s\n%s", story, repair)
						assert.True(t, repair.Added.Min == repair.Added.Max && repair.Removed.Min == repair.Removed.Max, story)
					} else if quickRepairs++; !works {
						quickWrong++
						t.Logf("%s\nQuick lists %s, which does not work", story, repair)
					}
					assertBounds(t, repair, before, after, story)
				}
			}
		}
		for operators := range minimalExplanations(query, q, ids) {
			if expected++; listed[operators] {
				found++
			} else {
				t.Logf("%s\nmissed %s; listed %v", story, operators, listed)
			}
		}
	}
	t.Logf("found %d of %d minimal explanations; %d of %d unverified repairs do not work", found, expected, quickWrong, quickRepairs)
	assert.GreaterOrEqual(t, float64(found), 0.95*float64(expected))
	assert.Zero(t, quickWrong)
}

// givenAlternatives are the swaps that the model knows.
func givenAlternatives() (opts []whynot.Option) {
	for _, group := range [][]string{{"a", "b"}, {"p", "q"}, {"l", "m"}, {"k", "j"}, {"c", "d"}, {"l.v", "l.w"}, {"m.v", "m.w"}} {
		opts = append(opts, whynot.Alternatives(group...))
	}
	return opts
}
