package audit_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var everyQuery = flag.Bool("every-query", false, "audit all the public queries, and not a sample")

// public is a query that no one on this project wrote.
type public struct {
	name, text string
	tables     engine.Tables
}

// sample picks some queries, the same on each run.
func sample(all []public, n int) []public {
	if *everyQuery {
		return all
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:testengine.Cases(n)]
}

// realBugs returns each different right query, and the wrong ones.
func realBugs(t *testing.T, db *engine.Session) (right, wrong []public) {
	databases := map[string]engine.Tables{}
	for _, b := range bugs(t, publicdata.Path(t, "real-bugs/cases.jsonl")) {
		if databases[b.DB] == nil {
			databases[b.DB] = folder(t, db, publicdata.Path(t, "real-bugs/db/"+b.DB), ".parquet")
		}
		if wrong = append(wrong, public{b.ID, b.Wrong, databases[b.DB]}); !slices.ContainsFunc(right, func(q public) bool { return q.text == b.Right }) {
			right = append(right, public{b.ID, b.Right, databases[b.DB]})
		}
	}
	return right, wrong
}

// speaking counts the queries with a finding that passes a test, and logs those.
func speaking(t *testing.T, db *engine.Session, queries []public, counts func(why.Finding) bool) (n int) {
	for _, q := range queries {
		found, err := why.Audit(t.Context(), db.SQL(q.text, q.tables))
		require.NoError(t, err, q.name)
		for _, note := range found.Notes { // a wrong query may cast text that its own order of joins never reaches
			assert.True(t, !strings.Contains(note, "not fully checked") || strings.Contains(note, "Conversion Error"), "%s: %s", q.name, note)
		}
		if found.List = slices.DeleteFunc(found.List, func(f why.Finding) bool { return !counts(f) }); len(found.List) > 0 {
			n++
			t.Logf("%s: %.300s\n%s", q.name, q.text, found)
		}
	}
	return n
}

// An empty step is true by its own count, so it is left out here.
func TestCorrectQueriesSeldomHaveAFinding(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	var h, ds []public
	tables := folder(t, db, tpch.Slice(t), ".parquet")
	for n := 1; n <= tpch.Queries; n++ {
		h = append(h, public{fmt.Sprint("TPC-H ", n), tpch.Query(n), tables})
	}
	for _, n := range tpch.Nested {
		h = append(h, public{fmt.Sprint("nested TPC-H ", n), tpch.NestedQuery(n), tables})
	}
	tables = folder(t, db, publicdata.Path(t, "tpcds"), ".parquet")
	for n := 1; n <= 99; n++ {
		text, err := os.ReadFile(publicdata.Path(t, fmt.Sprintf("tpcds/queries/%02d.sql", n)))
		require.NoError(t, err)
		ds = append(ds, public{fmt.Sprint("TPC-DS ", n), string(text), tables})
	}
	right, _ := realBugs(t, db)
	queries := slices.Concat(sample(h, 6), sample(right, 50))
	if !testing.Short() {
		queries = append(queries, sample(ds, 4)...)
	}
	n := speaking(t, db, queries, func(f why.Finding) bool { return f.Kind != "empty-step" })
	t.Logf("%d of %d correct queries have a finding", n, len(queries))
	assert.LessOrEqual(t, n, (len(queries)+19)/20)
}

func TestSomeRealBugsHaveAFinding(t *testing.T) {
	t.Parallel()
	db := testengine.Embedded(t)
	_, wrong := realBugs(t, db)
	wrong = sample(wrong, 40)
	n := speaking(t, db, wrong, func(why.Finding) bool { return true })
	t.Logf("%d of %d wrong queries have a finding", n, len(wrong))
	assert.GreaterOrEqual(t, n, (len(wrong)+7)/8)
}
