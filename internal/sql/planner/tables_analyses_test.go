package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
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
	} {
		report, err := whynot.Explain(t.Context(), p.db.SQL(c.text, p.tables), whynot.Pattern(c.missing))
		if !assert.NoError(t, err, c.text) {
			continue
		}
		t.Log(c.text, "\n", report)
		assert.Equal(t, c.complete, report.Complete, "%s\n%s", c.text, report)
		if c.best == "" {
			assert.Empty(t, report.Explanations, c.text)
		} else if assert.NotEmpty(t, report.Explanations, "%s\n%s", c.text, report) {
			assert.Equal(t, c.best, report.Explanations[0].String(), c.text)
			assert.True(t, report.Explanations[0].Repairs[0].Verified, c.text)
		}
	}
}

// Each query reads t with its b doubled by a scenario, and must equal DuckDB on such a table, or be refused.
func TestWhatIfThroughTableForms(t *testing.T) {
	p := small(t)
	tables := engine.Tables{"t": whatif.Parameterize(p.tables["t"], "b", "b * f", whatif.Defaults{"f": 1}), "u": p.tables["u"]}
	for text, refusal := range map[string]string{
		"SELECT sum(b) AS x FROM t WHERE a IN (SELECT a FROM u EXCEPT SELECT 1)":                                          "",
		"SELECT sum(b) AS x FROM t GROUP BY a INTERSECT ALL VALUES (20), (34), (10)":                                      "",
		"SELECT label, sum(b * k) AS x FROM t JOIN (VALUES (1, 'p', 2), (2, 'q', 3)) m(a, label, k) USING (a) GROUP BY 1": "",
		"SELECT name, sum(b) AS x FROM t JOIN 'testdata/files/staff_1.csv' ON id = a GROUP BY 1":                          "",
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
