package why_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// changedLines gives those of a diff that it takes out or puts in, without their indents.
func changedLines(diff string) string {
	var lines []string
	for _, line := range strings.Split(diff, "\n")[2:] {
		if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
			lines = append(lines, line[:1]+strings.TrimSuffix(strings.TrimSpace(line[1:]), "."))
		}
	}
	return strings.Join(lines, " ")
}

func TestARepairOfBuildersIsAnEditOfTheirCalls(t *testing.T) {
	db := testengine.Embedded(t)
	tables, _ := shopWithBugs(t, db)
	orders, payments, customers := tables["orders"], tables["payments"], tables["customers"]
	carts := db.From([]map[string]any{
		{"id": 1, "to": map[string]any{"city": "Ulm", "gift": true}, "items": []string{"a", "b"}},
		{"id": 2, "to": map[string]any{"city": "Lyon", "gift": false}, "items": []string{}},
		{"id": 3, "to": map[string]any{"city": "Bonn", "gift": true}, "items": []string{"c"}},
	})
	joined := orders.Join(payments, "orders.id = payments.order_id")
	for name, c := range map[string]struct {
		wrong, right *engine.Frame
		diff         string
	}{
		"a filter before a grouping": {
			orders.GroupBy("channel").Agg("sum(total) AS t"), orders.Where("status = 'paid'").GroupBy("channel").Agg("sum(total) AS t"),
			`+Where("status = 'paid'")`,
		},
		"a needless filter": {
			orders.Where("total > 50").Select("id"), orders.Select("id"), `-Where("total > 50")`,
		},
		"a filter on a field": {
			carts.Select("id"), carts.Where(`"to".gift`).Select("id"), `+Where(` + "`" + `"to".gift` + "`" + `)`,
		},
		"an argument": {
			orders.Where("total > $1 OR status = $2", 50, "paid").Select("id"), orders.Where("total > 50 AND status = 'paid'").Select("id"),
			`-Where("total > 50 OR status = 'paid'") +Where("total > 50 AND status = 'paid'")`,
		},
		"a missing Distinct":  {orders.Select("channel"), orders.Select("channel").Distinct(), `-Select("channel") +Select("channel") +Distinct()`},
		"a needless Distinct": {payments.Select("amount").Distinct().Agg("sum(amount) AS t"), payments.Agg("sum(amount) AS t"), `-Distinct()`},
		"a needless key": {
			orders.GroupBy("channel", "status").Agg("count(*) AS n"), orders.GroupBy("status").Agg("count(*) AS n"),
			`-GroupBy("channel", "status").Agg("count(*) AS n") +GroupBy("status").Agg("count(*) AS n")`,
		},
		"a missing key": {
			orders.Agg("sum(total) AS t"), orders.GroupBy("sku").Agg("sum(total) AS t"), `-Agg("sum(total) AS t") +GroupBy("sku").Agg("sum(total) AS t")`,
		},
		"a surplus column": {customers.Select("id", "name", "country"), customers.Select("id", "country"), `-Select("id", "name", "country") +Select("id", "country")`},
		"a missing column": {customers.Select("id"), customers.Select("id", "name"), `-Select("id") +Select("id", "name")`},
		"a sort": {
			orders.OrderBy("total").Limit(2).Select("id"), orders.OrderBy("total DESC").Limit(2).Select("id"), `-OrderBy("total") +OrderBy("total DESC")`,
		},
		"an outer explode": {
			carts.ExplodeOuter("items", "item").Select("id", "item"), carts.Explode("items", "item").Select("id", "item"),
			`-ExplodeOuter("items", "item") +Explode("items", "item")`,
		},
		"an aggregate": {
			joined.GroupBy("method").Agg("count(customer_id) AS n"), joined.GroupBy("method").Agg("count(DISTINCT customer_id) AS n"),
			`-GroupBy("method").Agg("count(customer_id) AS n") +GroupBy("method").Agg("count(DISTINCT customer_id) AS n")`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := why.Differs(t.Context(), c.wrong, c.right)
			repair := firstRepair(t, report, err)
			assert.ElementsMatch(t, valuesOf(t, c.right), valuesOf(t, repair.Query))
			assert.Equal(t, c.diff, changedLines(repair.Diff()), "%s", report)
		})
	}
}
