package whynot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func best(t *testing.T, report *whynot.Report) whynot.Repair {
	t.Helper()
	require.NotEmpty(t, report.Explanations, "%s", report)
	return report.Explanations[0].Repairs[0]
}

func TestARepairKeepsTheNamesOfColumnsWithoutAnAlias(t *testing.T) {
	db := open(t)
	tables := shop(db)
	for _, items := range []string{
		"id * $1", `id * $1 AS "id * $1"`, `id * $1 "id * $1"`, "((id * $1)), $1", "(id + 1) * $1", "{a: id, b: $1}.a", "sum(id * $1), (SELECT $1)",
	} {
		q := db.SQL("SELECT name, "+items+" FROM people WHERE id > 1 GROUP BY name, id", tables, 2)
		repair := best(t, explain(t, q, `{name: "Ann"}`))
		assert.Equal(t, "Where id > 1 → id > 0   +1 −0", repair.String(), items)
		before, _ := bag(t, q)
		after, _ := bag(t, db.SQL(repair.Source(), tables))
		assertBounds(t, repair, before, after, items)
	}
	below := db.SQL("SELECT id * $1 FROM people", engine.Tables{"people": tables["people"].Where("id > 1")}, 2)
	assert.Contains(t, best(t, explain(t, below, `{"id * $1": 2}`)).Source(), `SELECT id * 2 AS "id * $1" FROM`)
	swapped := explain(t, tables["orders"].Select("(net + 1)"), `{"net + 1": 3}`, whynot.Alternatives("net", "tax"))
	assert.Contains(t, best(t, swapped).Source(), `(tax + 1) AS "net + 1"`)
}

func TestSourceTellsValuesApartAndKeepsTextAsItIs(t *testing.T) {
	db := open(t)
	a, b := db.From([]engine.Row{{"n": 1}}), db.From([]engine.Row{{"n": 2}})
	q := a.Union(b.Where("').\n\t' <> ''")).Union(a).Where("n > 1")
	assert.Equal(t, `db.From(rows1).
	Union(db.From(rows2).
		Where("').\n\t' <> ''")).
	Union(db.From(rows1)).
	Where("n > 0")`, best(t, explain(t, q, "{n: 1}")).Source())
}

func TestFramesWithoutCodeAreTakenAsTheyAre(t *testing.T) {
	people := shop(open(t))["people"]
	added := best(t, explain(t, people.Where("id > 3"), "{id: 2}")).AddedRows()
	report := explain(t, added, "{id: 1}")
	assert.Empty(t, report.Explanations)
	assert.Contains(t, report.String(), "repair.AddedRows() was taken as it is")

	pe, err := whatif.Provision(t.Context(), whatif.Optional(people, "t[id]").GroupBy("name").Agg("count(*) AS n"))
	require.NoError(t, err)
	outcome, err := pe.Eval(t.Context())
	require.NoError(t, err)
	report = explain(t, outcome.Frame(), `{name: "Eve"}`, whynot.Discover())
	require.Len(t, report.Notes, 2)
	assert.Contains(t, report.Notes[1], "outcome.Frame() was taken as it is")
	assert.Equal(t, "outcome.Frame().\n\tWhere(\"n > 0\")", best(t, explain(t, outcome.Frame().Where("n > 1"), `{name: "Ann"}`)).Source())
}
