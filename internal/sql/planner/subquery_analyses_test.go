package planner_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestWhyNotThroughSubqueries(t *testing.T) {
	p := small(t)
	for _, c := range []struct {
		text, missing string
		blamed        []string // the texts of operators that are each enough
	}{
		{"SELECT b FROM t WHERE a > 2 OR EXISTS (FROM u WHERE u.a = t.a AND c > 8)", "{b: 7}", []string{"c > 8", "a > 2 OR EXISTS"}},
		{"SELECT b FROM t WHERE a > 2 OR b IN (SELECT c FROM v WHERE d > 't')", "{b: 7}", []string{"d > 't'", "a > 2 OR b IN"}},
		{"SELECT b FROM t WHERE a > 2 OR b NOT IN (SELECT c FROM v WHERE c < 9)", "{b: 7}", []string{"c < 9"}},
		{"SELECT b FROM t WHERE b < 9 AND (a > 2 OR EXISTS (FROM u WHERE u.a = t.a AND c >= b))", "{b: 10}", []string{"b < 9"}},
		{"SELECT b FROM t WHERE a > 2 OR EXISTS (FROM u WHERE u.a = t.a AND c > b)", "{b: 7}", []string{"c > b"}},
		{"SELECT b FROM t WHERE b >= ALL (SELECT c FROM v WHERE c < 11)", "{b: 7}", []string{"c < 11", "b >= ALL"}},
		{"SELECT b FROM t WHERE (a, b) IN (SELECT a, c FROM u WHERE c > 8)", "{b: 7}", []string{"c > 8"}},
		{"SELECT b, (SELECT count(*) FROM u WHERE u.a <= t.a AND c > 8) AS n FROM t", "{b: 7, n: 2}", []string{"c > 8"}},
		{"SELECT b, (SELECT c FROM u WHERE u.a = t.a AND c > 8) AS c FROM t", "{c: 7}", []string{"c > 8"}},
		{"SELECT b, (SELECT c FROM u WHERE u.a = t.a) AS c FROM t WHERE a > 2", "{c: 7}", []string{"a > 2"}},
		{"SELECT b, c FROM t, LATERAL (SELECT c FROM u WHERE u.a = t.a AND c > 8)", "{c: 7}", []string{"c > 8"}},
		{"SELECT b, c FROM t JOIN LATERAL (SELECT c FROM u WHERE u.a = t.a) ON true", "{b: 1}", []string{"true"}},
		{"SELECT b, c FROM t, LATERAL (SELECT c FROM u WHERE u.a = t.a AND c > 8 ORDER BY c LIMIT 1)", "{c: 7}", []string{"c > 8"}},
		{"SELECT b, c FROM t, LATERAL (SELECT c FROM v WHERE c % 2 = t.a - 1 ORDER BY c LIMIT 1)", "{c: 10}", []string{"1"}},
		{"SELECT b, c FROM t JOIN u ON t.a = u.a AND c IN (SELECT c FROM v WHERE c > 8)", "{c: 7}", []string{"c > 8"}},
		{"SELECT a FROM t WHERE b > 6 GROUP BY a HAVING EXISTS (FROM u WHERE c + 7 = sum(b))", "{a: 2}", []string{"b > 6"}},
		{"SELECT ARRAY(SELECT c FROM v WHERE c > b) AS l, b FROM t WHERE a > 1", "{b: 10}", []string{"a > 1"}},
	} {
		report, err := whynot.Explain(t.Context(), p.db.SQL(c.text, p.tables), whynot.Pattern(c.missing), whynot.Discover())
		if !assert.NoError(t, err, c.text) {
			continue
		}
		for _, text := range c.blamed {
			found := false
			for _, e := range report.Explanations {
				found = found || len(e.Operators) == 1 && strings.HasPrefix(e.Operators[0].Text, text)
			}
			assert.True(t, found, "%s is not blamed in %s\n%s", text, c.text, report)
		}
		for _, e := range report.Explanations {
			for _, repair := range e.Repairs {
				again, err := whynot.Explain(t.Context(), repair.Query, whynot.Pattern(c.missing))
				assert.True(t, err == nil && again.Present, "%s: %s: %v", c.text, repair, err)
			}
		}
	}
}

// Each query reads t with its b doubled by a scenario, and must equal DuckDB on such a table.
func TestWhatIfThroughSubqueries(t *testing.T) {
	p := small(t)
	tables := engine.Tables{"t": whatif.Parameterize(p.tables["t"], "b", "b * f", whatif.Defaults{"f": 1}), "u": p.tables["u"]}
	for _, text := range []string{
		"SELECT sum(b) AS x FROM t WHERE a = 3 OR EXISTS (FROM u WHERE u.a < t.a)",
		"SELECT sum(b) AS x FROM t WHERE a = 3 OR b IN (SELECT c FROM u)",
		"SELECT sum(b) AS x FROM t WHERE b >= ALL (SELECT c FROM u WHERE c > 0)",
		"SELECT a, (SELECT sum(b) FROM t WHERE t.a <= u.a) AS x FROM u",
		"SELECT a, sum(b) AS x, (SELECT count(*) FROM u WHERE c < sum(b)) AS n FROM t GROUP BY a",
		"SELECT b, (SELECT count(*) FROM u WHERE c < b) AS n FROM t",
		"SELECT a, (SELECT b FROM t WHERE t.a = u.a AND b > 14) AS x FROM u",
		"SELECT a, c IN (SELECT b FROM t) AS x, ARRAY(SELECT b FROM t WHERE t.a = u.a ORDER BY b) AS l FROM u",
		"SELECT u.a, x FROM u, LATERAL (SELECT b AS x FROM t WHERE t.a >= u.a ORDER BY b DESC LIMIT 2)",
	} {
		provenance, err := whatif.Provision(t.Context(), p.db.SQL(text, tables))
		if !assert.NoError(t, err, text) {
			continue
		}
		outcome, err := provenance.Eval(t.Context(), whatif.Set("f", 2))
		require.NoError(t, err, text)
		p.agree(t, outcome.Frame(), strings.ReplaceAll(text, "FROM t", "FROM (SELECT * REPLACE (b * 2 AS b) FROM t) t"), false)
	}
}

// Each repair must give the answer, and each outcome must be that of the query on the changed table. Statement n comes from seed n.
func TestAnalysesOfRandomSubqueries(t *testing.T) {
	p := pairs(t)
	tables := engine.Tables{"p": whatif.Parameterize(p.tables["p"], "b", "b * f", whatif.Defaults{"f": 1}), "q": p.tables["q"], "r": p.tables["r"]}
	for seed := range testengine.Cases(*randomSubqueries / 6) {
		text := (&nester{writer: writer{Rand: rand.New(rand.NewPCG(uint64(seed), 12))}}).statement(1)
		missing := whynot.Pattern("{x: 3, y: 2}")
		if report, err := whynot.Explain(t.Context(), p.db.SQL(text, p.tables), missing); assert.NoError(t, err, text) {
			for _, e := range report.Explanations {
				n, err := e.Repairs[0].Query.Where("x = 3 AND y = 2").Count(t.Context())
				assert.True(t, err == nil && n > 0, "%s: %s: %v", text, e.Repairs[0], err)
			}
		}
		provenance, err := whatif.Provision(t.Context(), p.db.SQL(text, tables))
		if err != nil {
			assert.Regexp(t, "unanswerable|nothing in the query varies", err.Error(), text)
			continue
		}
		outcome, err := provenance.Eval(t.Context(), whatif.Set("f", 2))
		require.NoError(t, err, text)
		p.agree(t, outcome.Frame(), regexp.MustCompile(`\bp t`).ReplaceAllString(text, "(SELECT a, b * 2 AS b FROM p) t"), false)
	}
}
