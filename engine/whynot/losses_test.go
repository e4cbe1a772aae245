package whynot_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// losses measures the best repair of each explanation.
func losses(t *testing.T, report *whynot.Report) []map[int]witness.Loss {
	t.Helper()
	var cases []*witness.Case
	for _, e := range report.Explanations {
		cases = append(cases, witness.Of(e.Repairs[0]))
	}
	measured, err := witness.Losses(t.Context(), cases)
	require.NoError(t, err)
	return measured
}

func TestLossesCountTheCompatibleRows(t *testing.T) {
	db := open(t)
	people := db.From([]engine.Row{
		{"id": 1, "name": "Ann", "tags": []any{"a", "b"}}, {"id": 2, "name": "Ben", "tags": []any{}}, {"id": 3, "name": "Cy", "tags": []any{"a"}},
	})
	sales := db.From([]engine.Row{
		{"id": 1, "n": 5, "m": 1}, {"id": 1, "n": 20, "m": 2}, {"id": 1, "n": 30, "m": 4}, {"id": 1, "n": 5, "m": 1},
		{"id": 3, "n": 6, "m": 6}, {"id": 3, "n": 7, "m": 7},
	})
	total := func(sales *engine.Frame) *engine.Frame {
		return people.Join(sales, "id").GroupBy("name").Agg("sum(n) AS total")
	}
	large := sales.Where("n > 10")
	type loss = witness.Loss
	for name, c := range map[string]struct {
		query   *engine.Frame
		pattern string
		kind    string
		want    loss
	}{
		"only the partners of Ann count": {total(sales.Where("n > 10")), `{name: "Ann", total: 60}`, "Where", loss{Compatible: 4, Lost: 2}},
		"only the group with that sum":   {total(sales.Where("n > 10")), `{total: 13}`, "Where", loss{Compatible: 2, Lost: 2}},
		"a filter that is too loose":     {total(sales.Where("n > 0")), `{name: "Ann", total: 50}`, "Where", loss{Compatible: 2, Extra: 2}},
		"an inner join":                  {people.Join(sales, "id").Select("name"), `{name: "Ben"}`, "Join", loss{Compatible: 1, Lost: 1}},
		"an inner explode":               {people.Explode("tags", "tag"), `{name: "Ben"}`, "Explode", loss{Compatible: 1, Lost: 1}},
		"a member that is asked for":     {people.Where("id > 5").Explode("tags", "tag"), `{tag: "b"}`, "Where", loss{Compatible: 1, Lost: 1}},
		"a limit":                        {sales.OrderBy("n").Limit(2), `{n: 6}`, "Limit", loss{Compatible: 1, Lost: 1}},
		"a wrong argument":               {total(sales), `{name: "Ann", total: 8}`, "Agg", loss{Compatible: 1, Lost: 1}},
		"a wrong value below a sum":      {total(sales.Select("id", "n + 0 AS n")), `{name: "Ann", total: 8}`, "Select", loss{Compatible: 4, Lost: 4, Extra: 4}},
		"a partner that blocks":          {people.AntiJoin(sales.Where("n < 10"), "id"), `{name: "Cy"}`, "Where", loss{Extra: 2}},
		"one side of a union":            {sales.Where("n > 10").Union(sales.Where("id = 3")), `{n: 5}`, "Where", loss{Compatible: 2, Lost: 2}},
		"both sides of a union":          {large.Union(large), `{n: 5}`, "Where", loss{Compatible: 2, Lost: 2}},
		"both sides of a join":           {large.As("a").Join(large.As("b"), "a.n = b.n").Select("a.m"), `{m: 6}`, "Where", loss{Compatible: 1, Lost: 1}},
		"two uses that need other rows": {
			large.Where("m = 6").Select("id").Union(large.Where("m = 7").Select("id")).Agg("count(*) AS n").Where("n < 3"), `{n: 2}`, "Where", loss{Compatible: 2, Lost: 2},
		},
		"a member that needs a partner": {
			people.Where("id > 5").Explode("tags", "tag").Join(db.From([]engine.Row{{"tag": "b", "k": 1}, {"tag": "a", "k": 2}}), "tag"),
			`{k: 1}`, "Where", loss{Compatible: 1, Lost: 1},
		},
		"the rows of a running total": {
			large.With("run", "sum(n) OVER (PARTITION BY id ORDER BY m)"), `{m: 2, run: 30}`, "Where", loss{Compatible: 3, Lost: 2},
		},
		"a row that ranks ahead": {
			sales.Where("m < 9").OrderBy("n DESC").DistinctOn("id"), `{n: 6}`, "Where", loss{Compatible: 1, Extra: 1},
		},
		"the first of each key": {sales.DistinctOn("id"), `{n: 7}`, "Distinct", loss{Compatible: 1, Lost: 1}},
		"a conjunct of SQL": {
			db.SQL("SELECT name FROM p JOIN s USING (id) WHERE m > 0 AND n > 100 AND m < 7", engine.Tables{"p": people, "s": sales}),
			`{name: "Cy"}`, "Where", loss{Compatible: 1, Lost: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var opts []whynot.Option
			if c.kind == "Agg" || c.kind == "Select" {
				opts = append(opts, whynot.Alternatives("n", "m"))
			}
			report := explain(t, c.query, c.pattern, opts...)
			for i, measured := range losses(t, report) {
				if e := report.Explanations[i]; e.String() == "{"+c.kind+"}" {
					assert.Equal(t, map[int]loss{e.Operators[0].ID: c.want}, measured, "%s", e.Repairs[0])
					return
				}
			}
			t.Fatalf("no explanation is {%s}:\n%s", c.kind, report)
		})
	}
}

// Where one operator alone keeps the answer out, its compatible rows differ as written and as repaired. The exception is
// when other rows decide, as those ahead do under a Limit or in a rank among all rows.
func TestEachLoneOperatorOfARandomQueryShowsALoss(t *testing.T) {
	db := open(t)
	opts := givenAlternatives()
	var lone, shown int
	for seed, asked := uint64(0), 0; asked < testengine.Cases(*oracleCases*3/8); seed++ {
		g := newGenerator(seed, 2)
		query := g.Query()
		q, ok := g.ask(query)
		if !ok {
			continue
		}
		asked++
		report := explain(t, query.Frame(db), q.text, opts...)
		for i, measured := range losses(t, report) {
			e := report.Explanations[i]
			story := fmt.Sprintf("seed %d: %s\n%s\n%s: %v", seed, q.text, report.Plan, e.Repairs[0], measured)
			for _, loss := range measured {
				assert.LessOrEqual(t, loss.Lost, loss.Compatible, story)
			}
			// An edit of the shape, as from INTERSECT to UNION, may leave no operator to compare with.
			if len(e.Operators) > 1 || witness.Of(e.Repairs[0]).Reshapes && len(measured) == 0 {
				continue
			}
			if lone++; measured[e.Operators[0].ID].Lost+measured[e.Operators[0].ID].Extra > 0 {
				shown++
			} else {
				assert.Regexp(t, `(?m)^\d+\. (Limit|Window) `, report.Plan.String(), story)
			}
		}
	}
	t.Logf("%d of %d show a loss", shown, lone)
	assert.Greater(t, float64(shown), 0.9*float64(lone))
}
