package whynot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestAnAnswerThatIsNotMissing(t *testing.T) {
	report := explain(t, mentions(open(t)), `{name: "Sue"}`)
	assert.True(t, report.Present)
	assert.Empty(t, report.Explanations)
}

func TestAValueThatNoInputHolds(t *testing.T) {
	q := mentions(open(t))
	report := explain(t, q, `{name: "JAY"}`)
	assert.Empty(t, report.Explanations)
	assert.True(t, report.Complete)
	assert.Equal(t, []string{
		`No value of retweeted.mentions.name in ../testdata/tweets.jsonl matches "JAY". Near values: "Jay".`,
		"To look further, why.Audit checks the query for common traps, why.Trace shows where a row that is there comes from, " +
			"and why.Diff compares the result with another.",
		"No attribute was swapped for another. Add whynot.Discover() to try that too.",
	}, report.Notes)
	assert.Contains(t, explain(t, q, `{text: "Moin"}`).Notes[0], "It does occur as quoted.text in ../testdata/tweets.jsonl.")
	assert.Contains(t, explain(t, q.With("n", "1"), `{text: "Hello", name: "Tom"}`).Notes[0], "no change that was tried brings them together")
	counts := open(t).Read("../testdata/tweets.jsonl").Select("retweeted.count")
	assert.Contains(t, explain(t, counts, `{count: 13}`).Notes[0], "Near values: 12, 1, 40.")
}

func TestABudgetIsReported(t *testing.T) {
	rows := make([]engine.Row, 7000)
	for i := range rows {
		rows[i] = engine.Row{"n": i}
	}
	q := open(t).From(rows).Where("n < 10").Agg("count(*) AS rows")
	report := explain(t, q, `{rows: 3456}`)
	assert.Empty(t, report.Explanations)
	assert.False(t, report.Complete)
	assert.Contains(t, report.Notes, "Only nearby and round constants were tried in operator 2 (Where).")
	assert.Equal(t, "{Where}", kinds(explain(t, q, `{rows: 3000}`)))
}

func TestMistakes(t *testing.T) {
	q := mentions(open(t))
	jay := whynot.Pattern(`{name: "Jay"}`)
	ask := func(q *engine.Frame, missing *whynot.Tree, opts ...whynot.Option) error {
		_, err := whynot.Explain(t.Context(), q, missing, opts...)
		return err
	}
	for want, err := range map[string]error{
		`no column "nme"; did you mean "name"?`:                  ask(q, whynot.Pattern(`{nme: "Jay"}`)),
		"the pattern is nil":                                     ask(q, nil),
		"the frame is nil":                                       ask(nil, jay),
		`no input has the attribute "qouted"; did you mean "quo`: ask(q, jay, whynot.Alternatives("retweeted", "qouted")),
		`"count" is ambiguous; write retweeted.count or quoted`:  ask(q, jay, whynot.Alternatives("count", "user")),
		"at least two attributes":                                ask(q, jay, whynot.Alternatives("quoted")),
		"Could not convert string":                               ask(q.Select("text::INT AS name"), whynot.Pattern(`{name: 1}`)),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "{Where} {Flatten}", kinds(explain(t, q, `{name: "Jay"}`, whynot.Alternatives("tweets.retweeted", "QUOTED"))))
	assert.Contains(t, explain(t, q, `{name: "Jay"}`, whynot.Alternatives("x", "y")).Notes[0], `Alternatives("x", "y") was not used`)
}

// Among hundreds of attributes of one type, neither name nor position points at the right one. The data must.
func TestDiscoverOnAWideSchema(t *testing.T) {
	rows := make([]engine.Row, 30)
	for i := range rows {
		rows[i] = engine.Row{"id": i}
		for g := range 25 {
			group := engine.Row{}
			for f := range 20 {
				group[fmt.Sprintf("f%d_%d", g, f)] = fmt.Sprintf("v%d.%d.%d", g, f, i)
			}
			rows[i][fmt.Sprintf("g%d", g)] = group
		}
	}
	q := open(t).From(rows).Where("id > 3").Select("id", "g1.f1_2 AS label")
	report := explain(t, q, `{label: "v19.13.7"}`, whynot.Discover())
	require.Equal(t, "{Select}", kinds(report))
	assert.True(t, strings.HasPrefix(report.Explanations[0].Repairs[0].String(), "Select g1.f1_2 → g19.f19_13 "), "%s", report)
}

func TestConstantsThatDifferOnlyInSpaceLookDifferent(t *testing.T) {
	for city, shown := range map[string]string{"New  York": "New  York", "New\u00a0York": `New\u00a0York`, "New\tYork": `New\tYork`} {
		q := open(t).From([]engine.Row{{"id": 1, "city": city}}).Where("city =\n\t'New York'")
		repair := explain(t, q, `{id: 1}`).Explanations[0].Repairs[0]
		assert.Equal(t, "Where city = 'New York' → city = '"+shown+"'   +1 −0", repair.String())
		graph, err := repair.Query.Plan(t.Context())
		require.NoError(t, err)
		assert.Contains(t, graph.String(), "Where city = '"+shown+"'")
	}
}

// Each looser constant lets a row through that fails the cast.
func TestAfterManyRepairsHaveFailed(t *testing.T) {
	rows := []engine.Row{{"n": 0, "s": "x"}}
	for n := 1; n <= 20; n++ {
		rows = append(rows, engine.Row{"n": -n, "s": "1"})
	}
	ask := func(rows []engine.Row) *whynot.Report {
		return explain(t, open(t).From(rows).Where("n > 0").Agg("sum(s::INT) AS total"), `{total: > 0}`)
	}
	report := ask(rows)
	require.Equal(t, "{Where}", kinds(report), "another shape of change is still tried")
	assert.Equal(t, "n < 0", report.Explanations[0].Repairs[0].Changes[0].After)
	assert.True(t, report.Complete)

	report = ask(append(rows, engine.Row{"n": -21, "s": "x"}))
	assert.Empty(t, report.Explanations)
	assert.False(t, report.Complete)
	assert.Contains(t, report.Notes, "After 6 repairs of the same operators had failed, others like them were not checked.")
}
