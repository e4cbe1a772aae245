package display_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
	"github.com/wherefore-kernel/wherefore/internal/testkit/warehouse"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// folds lists the names of a graph's folds, with a star after each that starts open.
func folds(root element) (names []string) {
	for _, fold := range root.all(".wherefore-graph")[0].all("details") {
		bold := fold.all("summary")[0].all("b")
		name := bold[slices.IndexFunc(bold, func(b element) bool { return b.Attr == nil })].text()
		if len(fold.Attr) > 2 {
			name += "*"
		}
		names = append(names, name)
	}
	return names
}

func TestTPCHGraphsShowEveryOperatorOnceAndBelowItsInputs(t *testing.T) {
	db, tables := open(t), engine.Tables{}
	for _, name := range tpch.Tables {
		tables[name] = db.Read(tpch.Path(tpch.Slice(t), name))
	}
	for n := 1; n <= tpch.Queries; n++ {
		graph := must(db.SQL(tpch.Query(n), tables).Plan(t.Context()))
		operators, above := plan.Graph(graph).Operators(), []int{}
		for _, box := range page(t, graph).all(".wherefore-operator") {
			op := operators[must(strconv.Atoi(box.all("span")[0].text()))-1]
			require.NotContains(t, above, op.ID, "Q%d", n)
			assert.Subset(t, above, op.Inputs, "Q%d: rows flow down", n)
			assert.Regexp(t, fmt.Sprintf(`^%d %s .*line \d+\)$`, op.ID, op.Name()), box.text())
			if text := wording.Line(op.Text); len(text) <= 100 {
				assert.Contains(t, box.text(), text)
			}
			if len(op.Inputs) > 1 || len(op.Inputs) == 1 && op.Inputs[0] != above[len(above)-1] {
				assert.Len(t, box.all("i"), 1, "Q%d: operator %d names its inputs", n, op.ID)
			}
			above = append(above, op.ID)
		}
		assert.Len(t, above, len(operators), "Q%d", n)
	}
}

func TestOnlyTheFoldsAroundTheBlameStartOpen(t *testing.T) {
	db := open(t)
	staged := db.SQL(`WITH "all rows"(id, n) AS MATERIALIZED (SELECT id, n FROM t), big AS (FROM "all rows" WHERE n > 5)
		SELECT id, sum(n) OVER b AS n FROM big WINDOW a AS (ORDER BY id), b AS (PARTITION BY id)`, engine.Tables{"t": db.From([]engine.Row{{"id": 1, "n": 1}})})
	q := db.SQL(`WITH one AS (SELECT id FROM staged), two AS (WITH inside AS (SELECT 2 AS id) SELECT id FROM inside)
		SELECT * FROM one UNION ALL SELECT id + 1 FROM two UNION ALL SELECT id + 2 FROM one`, engine.Tables{"staged": staged})
	shown := page(t, explain(t, q, "{id: 1}"))
	assert.Equal(t, []string{"staged*", "all rows", "big*", "one", "inside", "two"}, folds(shown))
	assert.Contains(t, shown.text(), "id + 2 from one", "what is read again is named")
}

func TestALineageOfTwoThousandOperatorsHasAFoldForEachModel(t *testing.T) {
	db, sources, models := open(t), engine.Tables{}, warehouse.Models(24)
	for name, text := range warehouse.Sources(3) {
		sources[name] = db.SQL(text, nil)
	}
	graph := must(warehouse.Frames(db, sources, models)[warehouse.Mart].Plan(t.Context()))
	require.Greater(t, len(plan.Graph(graph).Operators()), 1500)
	shown := render(t, graph)
	names := folds(parse(t, shown))
	for _, m := range models[:len(models)-1] {
		assert.Contains(t, names, m.Name)
		assert.Equal(t, 1, strings.Count(shown["text/html"], "<b>"+m.Name+"</b>")/2, m.Name)
	}
}
