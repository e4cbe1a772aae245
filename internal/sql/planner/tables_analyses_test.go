package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

func TestWhyNotThroughTableForms(t *testing.T) {
	p := small(t)
	for _, c := range []struct {
		text, missing string
		best          string // the kinds of the first explanation's operators
		complete      bool
	}{
		{"SELECT a FROM t WHERE b > 8 INTERSECT SELECT a FROM u", "{a: 2}", "{Where}", true},
		{"SELECT a FROM t WHERE b > 8 INTERSECT ALL SELECT a FROM u WHERE c > 8", "{a: 2}", "{Where, Where}", true},
		{"SELECT a FROM t WHERE b > 8 EXCEPT SELECT a FROM u WHERE c > 8", "{a: 2}", "{Where}", true},
		{"SELECT a FROM t EXCEPT SELECT a FROM u WHERE c > 5", "{a: 2}", "{Where}", true},
		{"SELECT a FROM t WHERE b > 6 EXCEPT ALL SELECT a FROM u", "{a: 2}", "{Where}", true},
		{"SELECT x FROM (VALUES (1, 5), (2, 9)) v(x, y) WHERE y < 7", "{x: 2}", "{Where}", true},
		{"SELECT x FROM (VALUES (1, 5), (2, 4 + 5)) v(x, y) WHERE y < 7", "{x: 2}", "{Where}", true},
		{"SELECT name FROM 'testdata/files/staff_1.csv' WHERE id > 1", `{name: "Ann"}`, "{Where}", true},
		{"SELECT main.t.s FROM main.t WHERE main.t.b > 1", `{s: "z"}`, "{Where}", true},
		{"SELECT i FROM range(9) r(i) WHERE i < 5", "{i: 6}", "{Where}", true},
		{"SELECT s, i FROM t, generate_series(1, a) g(i) WHERE b > 6", `{s: "y", i: 2}`, "{Where}", true},
		{"SELECT id, i FROM n, unnest(k) WITH ORDINALITY x(m, i)", "{id: 2}", "{Explode}", true},
		{"SELECT unnest(k) AS m, unnest(l) AS e FROM n WHERE id < 4", "{m: 4}", "{Where}", true},
		{"SELECT * REPLACE (b + 1 AS b) RENAME (s AS z) FROM t WHERE a > 1", `{b: 11, z: "x"}`, "{Where}", true},
		{"SELECT s FROM t WHERE COLUMNS('a|b') > 1", `{s: "x"}`, "{Where}", true},
		{"WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + a FROM r, t WHERE i < 4 AND b = 10) FROM r WHERE i < 3", "{i: 4}", "{Where}", false},
		{"WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 4) FROM r", "{i: 5}", "", false},
		{"SELECT b, d FROM t ASOF JOIN v ON b >= c WHERE a > 1", `{d: "ten"}`, "{Where}", false},
		{"SELECT b, d FROM t ASOF JOIN v ON b >= c", `{b: 5}`, "", false},
		{"SELECT b, d FROM t POSITIONAL JOIN v WHERE a > 1", `{d: "ten"}`, "{Where}", true},
		{"SELECT e.key FROM n, json_each(to_json(k)) e WHERE n.id > 1", `{key: "2"}`, "{Where}", true},
		{"SELECT b FROM t ORDER BY b LIMIT 50%", "{b: 10}", "", false},
		{"SELECT b FROM t ORDER BY b LIMIT 1 + 1", "{b: 7}", "{OrderBy} {Limit}", true},
	} {
		report, err := whynot.Explain(t.Context(), p.db.SQL(c.text, p.tables), whynot.Pattern(c.missing))
		if !assert.NoError(t, err, c.text) {
			continue
		}
		assert.Equal(t, c.complete, report.Complete, "%s\n%s", c.text, report)
		if c.best == "" {
			assert.Empty(t, report.Explanations, c.text)
		} else if assert.NotEmpty(t, report.Explanations, "%s\n%s", c.text, report) {
			kinds := strings.Join(lists.Map(report.Explanations, whynot.Explanation.String), " ")
			assert.True(t, strings.HasPrefix(kinds, c.best), "%s\n%s", c.text, report)
			assert.True(t, report.Explanations[0].Repairs[0].Verified, c.text)
		}
	}
}

// Each query reads t with its b doubled by a scenario, and must equal DuckDB on such a table, or be refused.
func TestWhatIfThroughTableForms(t *testing.T) {
	p := small(t)
	tables := engine.Tables{"t": whatif.Parameterize(p.tables["t"], "b", "b * f", whatif.Defaults{"f": 1}), "u": p.tables["u"]}
	for text, refusal := range map[string]string{
		"SELECT sum(b) AS x FROM t WHERE a IN (SELECT a FROM u EXCEPT SELECT 1)":                                                 "",
		"SELECT sum(b) AS x FROM t GROUP BY a INTERSECT ALL VALUES (20), (34), (10)":                                             "",
		"SELECT label, sum(b * k) AS x FROM t JOIN (VALUES (1, 'p', 2), (2, 'q', 3)) m(a, label, k) USING (a) GROUP BY 1":        "",
		"SELECT name, sum(b) AS x FROM t JOIN 'testdata/files/staff_1.csv' ON id = a GROUP BY 1":                                 "",
		"SELECT i, sum(b) AS x FROM t, range(a) r(i) GROUP BY i":                                                                 "",
		"SELECT unnest([1, 2]) AS i, unnest([3]) AS j, sum(b) AS x FROM t":                                                       "",
		"SELECT unnest(range(1, 3)) AS i, sum(COLUMNS('a|b')) FROM t":                                                            "",
		"WITH RECURSIVE r(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM r WHERE a < 2) SELECT sum(b) AS x FROM t JOIN r USING (a)": "",
		"WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL SELECT x + b FROM t, r WHERE x < 9) FROM r":                                  "Recursion",
		"SELECT sum(b) AS x FROM t ASOF JOIN u ON b >= c":                                                                        "",
		"SELECT a, sum(b) AS x FROM t GROUP BY a ORDER BY x LIMIT 50%":                                                           "",
	} {
		provenance, err := whatif.Provision(t.Context(), p.db.SQL(text, tables))
		if refusal != "" {
			assert.ErrorContains(t, err, refusal, text)
			continue
		}
		if !assert.NoError(t, err, text) {
			continue
		}
		outcome, err := provenance.Eval(t.Context(), whatif.Set("f", 2))
		require.NoError(t, err, text)
		p.agree(t, outcome.Frame(), strings.ReplaceAll(text, "FROM t", "FROM (SELECT * REPLACE (b * 2 AS b) FROM t) t"), false)
	}
}
