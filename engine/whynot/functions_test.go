package whynot_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestConditionsOnAnyFunctionAreRepaired(t *testing.T) {
	db := open(t)
	for _, c := range []struct{ query, pattern, want string }{
		{"FROM people WHERE gcd(age, 90) > 30", "{id: 1}", "gcd(age, 90) > 29"},
		{"FROM people WHERE nick.upper() = 'CAT'", "{id: 3}", "name.upper() = 'CAT'"},
		{"FROM people WHERE jaccard(nick, 'Cat') = 1", "{id: 3}", "jaccard(name, 'Cat') = 1"},
		{"FROM people WHERE (to_json({n: name})->>'n') = 'Ann'", "{id: 2}", "'Bob'"},
		{"FROM people WHERE list_reduce([age, id], lambda x, y: x + y) > 40", "{id: 1}", "y) > 30"},
		{"FROM (SELECT id, '0' || id AS zip FROM people) WHERE zip = 1", "{id: 2}", "zip IN (1, 2)"},
		{"FROM people WHERE name COLLATE NOCASE = 'ann'", "{id: 2}", "'Bob'"},
		{"SELECT buyer, product(net) AS p FROM orders WHERE state = 'paid' GROUP BY buyer", "{p: 200}", "'open'"},
		{"SELECT buyer FROM orders GROUP BY buyer HAVING round(geomean(net)) > 15", "{buyer: 1}", ">= 14"},
		{"FROM people WHERE age < 40 AND CASE WHEN id > 9 THEN error('no') ELSE true END", "{id: 4}", "age < 46"},
		{"FROM people WHERE age > 20 AND factorial(age::INTEGER - 28) > 0", "{id: 1}", ""},
		// The clock is no constant to tune, and stays as it was written.
		{"FROM orders WHERE day > current_date - 30", "{net: 10}", "→ day < current_date - 30"},
		{"FROM orders WHERE day BETWEEN today() - 30 AND today()", "{net: 10}", "→ true"},
		{"SELECT net, now() AS at FROM orders WHERE day < now() AND net > 10", "{net: 10}", "net > 9"},
	} {
		report := explain(t, db.SQL(c.query, shop(db)), c.pattern, whynot.Alternatives("name", "nick"))
		var repairs []whynot.Repair
		for _, e := range report.Explanations {
			repairs = append(repairs, e.Repairs...)
		}
		assert.Equal(t, c.want == "", report.Present, c.query)
		assert.Contains(t, fmt.Sprint(repairs), c.want, "%s\n%s", c.query, report)
	}
}

// If the repaired query read another moment, each row would count as removed and added.
func TestAllPassesShareOneMoment(t *testing.T) {
	db := open(t)
	report := explain(t, db.SQL("SELECT net, now() AS at FROM orders WHERE net > 10", shop(db)), "{net: 10}")
	require.NotEmpty(t, report.Explanations)
	repair := report.Explanations[0].Repairs[0]
	assert.Equal(t, [2]int64{1, 0}, [2]int64{repair.Added.Max, repair.Removed.Max})
}

func TestRandomValuesAreRefused(t *testing.T) {
	db := open(t)
	_, err := whynot.Explain(t.Context(), shop(db)["people"].Where("random() < 0.5").Select("id"), whynot.Pattern("{id: 1}"))
	assert.ErrorContains(t, err, `Where("random() < 0.5"): random gives other values on each run`)
}
