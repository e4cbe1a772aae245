package why_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

type shopBug struct{ Name, Wrong, Right, Finding, Missing, Unwanted string }

func shopWithBugs(t *testing.T, db *engine.Session) (tables engine.Tables, bugs []shopBug) {
	dir := publicdata.Path(t, "../cases/shop")
	tables = engine.Tables{}
	for _, name := range strings.Fields("addresses customers orders payments prices products") {
		tables[name] = db.Read(filepath.Join(dir, name+".csv"))
	}
	file, err := os.ReadFile(filepath.Join(dir, "bugs.jsonl"))
	require.NoError(t, err)
	for line := range strings.Lines(string(file)) {
		var bug shopBug
		require.NoError(t, json.Unmarshal([]byte(line), &bug))
		bugs = append(bugs, bug)
	}
	require.Len(t, bugs, 18)
	return tables, bugs
}

// valuesOf gives a result's rows as text, without the names of its columns.
func valuesOf(t *testing.T, q *engine.Frame) (all []string) {
	t.Helper()
	schema, err := q.Schema(t.Context())
	require.NoError(t, err)
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	for _, row := range rows {
		var values []any
		for _, f := range schema.Columns {
			values = append(values, row[f.Name])
		}
		text, err := json.Marshal(values)
		require.NoError(t, err)
		all = append(all, string(text))
	}
	return all
}

func firstRepair(t *testing.T, report *whynot.Report, err error) whynot.Repair {
	t.Helper()
	require.NoError(t, err)
	require.NotEmpty(t, report.Explanations, "%s", report)
	return report.Explanations[0].Repairs[0]
}

func TestTheFirstRepairMendsEachBugOfTheShop(t *testing.T) {
	db := testengine.Embedded(t)
	tables, bugs := shopWithBugs(t, db)
	for _, bug := range bugs {
		t.Run(bug.Name, func(t *testing.T) {
			wrong, right := db.SQL(bug.Wrong, tables), db.SQL(bug.Right, tables)
			check := func(report *whynot.Report, err error) {
				repair := firstRepair(t, report, err)
				assert.True(t, repair.Verified)
				assert.ElementsMatch(t, valuesOf(t, right), valuesOf(t, db.SQL(repair.Source(), tables)), "%s", report)
				assert.Equal(t, bug.Finding != "", report.Explanations[0].Cause != "")
			}
			check(why.Differs(t.Context(), wrong, right))
			if bug.Missing != "" {
				check(whynot.Explain(t.Context(), wrong, whynot.Pattern(bug.Missing)))
				check(whynot.Explain(t.Context(), wrong, whynot.Pattern(bug.Missing), whynot.Discover()))
			}
			if bug.Unwanted != "" {
				check(why.Unwanted(t.Context(), wrong, whynot.Pattern(bug.Unwanted)))
			}
		})
	}
}

func TestRepairsOnSparkAreThoseOfTheEmbeddedEngine(t *testing.T) {
	var reports [2][]string
	for i, db := range []*engine.Session{testengine.Spark(t), testengine.Embedded(t)} {
		tables, bugs := shopWithBugs(t, db)
		differs, err := why.Differs(t.Context(), db.SQL(bugs[14].Wrong, tables), db.SQL(bugs[14].Right, tables))
		require.NoError(t, err)
		unwanted, err := why.Unwanted(t.Context(), db.SQL(bugs[10].Wrong, tables), whynot.Pattern(bugs[10].Unwanted))
		require.NoError(t, err)
		assert.True(t, firstRepair(t, differs, nil).Verified && firstRepair(t, unwanted, nil).Verified)
		reports[i] = []string{differs.String(), unwanted.String()}
	}
	assert.Equal(t, reports[1], reports[0])
}
