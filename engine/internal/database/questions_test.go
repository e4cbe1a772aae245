package database_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// shop is in the SQL that all three kinds take.
const shop = `CREATE TABLE customers (id INTEGER, name TEXT, city TEXT); CREATE TABLE elsewhere (n INTEGER);
	CREATE TABLE orders (id INTEGER, customer_id INTEGER, status TEXT, amount NUMERIC(8,2));
	CREATE TABLE payments (order_id INTEGER, method TEXT);
	INSERT INTO customers VALUES (1, 'Ann', 'Bern'), (2, 'Bo', 'Oslo'), (3, 'Cy', 'Rome');
	INSERT INTO orders VALUES (10, 1, 'paid', 5.5), (11, 1, 'open', 7), (12, 2, 'paid', 20), (13, 3, 'open', 1);
	INSERT INTO payments VALUES (10, 'card'), (10, 'cash'), (12, 'card');
	CREATE VIEW methods AS SELECT DISTINCT order_id, method FROM payments`

func TestQuestionsOverFiles(t *testing.T) {
	for _, driver := range []string{"duckdb", "sqlite"} {
		t.Run(driver, func(t *testing.T) {
			path := write(t, driver, filepath.Join(t.TempDir(), "shop.db"), shop)
			ask(t, attached(t, "shop", path), driver != "duckdb", func(script string) { holding(t, driver, path, script)() })
		})
	}
}

func shown(t *testing.T, value any) string {
	t.Helper()
	bundle, err := display.Render(t.Context(), value)
	require.NoError(t, err)
	return bundle["text/plain"] + bundle["text/html"]
}

// ask puts each question, and uses its answer afterwards. Change runs a script as another client, which fails if the database is held.
// Only a table that is copied can be told to be the same once its database has changed.
func ask(t *testing.T, db *engine.Session, copied bool, change func(script string)) {
	ctx := t.Context()
	twice := db.SQL("SELECT customer_id, sum(amount) AS total FROM orders JOIN methods ON order_id = id GROUP BY 1", nil)
	paid := db.Table("orders").Where("status = 'paid'").Join(db.Table("customers"), "customer_id = customers.id").Select("name", "amount")

	findings, err := why.Audit(ctx, twice)
	require.NoError(t, err)
	require.NotEmpty(t, findings.List)
	assert.NotEmpty(t, rows(t, findings.List[0].Evidence))
	assert.NotContains(t, shown(t, findings), "not shown")
	assert.Equal(t, "1, 5.50; 2, 20.00", rows(t, findings.List[0].Repairs[0].Query))

	lineage, err := why.Trace(ctx, twice, whynot.Pattern("{customer_id: 1}"))
	require.NoError(t, err)
	assert.Equal(t, "10, 1, paid, 5.50", rows(t, lineage.Source("shop.orders").Select("id", "customer_id", "status", "amount")))
	assert.Contains(t, shown(t, lineage), "cash")

	difference, err := why.Diff(ctx, paid, paid.Where("amount > 6"))
	require.NoError(t, err)
	assert.Contains(t, shown(t, difference), "Ann")

	report, err := whynot.Explain(ctx, paid, whynot.Pattern(`{name: 'Cy'}`))
	require.NoError(t, err)
	repair := report.Explanations[0].Repairs[0]
	assert.Contains(t, rows(t, repair.Query), "Cy")
	assert.Contains(t, repair.Source(), `db.Table("orders")`)
	assert.NotContains(t, shown(t, report), "has changed")

	report, err = why.Unwanted(ctx, db.SQL("SELECT id FROM orders WHERE amount >= 7", nil), whynot.Pattern("{id: 11}"))
	require.NoError(t, err)
	assert.Equal(t, "12", rows(t, report.Explanations[0].Repairs[0].Query))

	// The mend is a join with a table that the query does not name.
	report, err = why.Differs(ctx, db.SQL("SELECT customer_id, amount FROM shop.orders WHERE status = 'paid'", nil), paid)
	require.NoError(t, err)
	if assert.NotEmpty(t, report.Explanations, "%v", report) {
		assert.Equal(t, "Ann, 5.50; Bo, 20.00", rows(t, report.Explanations[0].Repairs[0].Query))
		assert.Contains(t, report.Explanations[0].Repairs[0].Source(), "JOIN shop.customers")
	}

	totals := whatif.Parameterize(db.Table("orders"), "amount", "amount * rate[status]", whatif.Defaults{"rate": 1}).Agg("sum(amount) AS total")
	provenance, err := whatif.Provision(ctx, totals)
	require.NoError(t, err)
	scenario := whatif.Set("rate", 2).At("paid")
	outcome, err := provenance.Eval(ctx, scenario)
	require.NoError(t, err)
	assert.Equal(t, "59", rows(t, outcome.Frame().Select("CAST(total AS INT)")))

	written := db.SQL("SELECT sum(amount) AS total FROM shop.orders", nil)
	viewed, err := whatif.Provision(ctx, written, whatif.Using(whatif.Parameterize(db.Table("orders"), "amount", "amount * rate", whatif.Defaults{"rate": 1})))
	require.NoError(t, err)
	outcome, err = viewed.Eval(ctx, whatif.Set("rate", 2))
	require.NoError(t, err)
	assert.Equal(t, "67", rows(t, outcome.Frame().Select("CAST(total AS INT)")))
	conditional := whatif.Set("rate", 2).Where("status = 'paid' AND id > 0")
	_, err = provenance.Eval(ctx, conditional)
	require.NoError(t, err)

	if change("INSERT INTO elsewhere VALUES (1)"); copied {
		assert.NotContains(t, shown(t, findings), "not shown")
		_, err = provenance.Eval(ctx, conditional)
		assert.NoError(t, err)
	}
	change("UPDATE orders SET amount = 6 WHERE id = 10")
	assert.Contains(t, shown(t, findings), "orders has changed since Audit read it")
	assert.Contains(t, rows(t, repair.Query), "Ann, 6.00")
	_, err = provenance.Eval(ctx, conditional)
	assert.ErrorContains(t, err, "the data has changed since Provision read it")
	outcome, err = provenance.Eval(ctx, scenario)
	require.NoError(t, err)
	assert.Equal(t, "59", rows(t, outcome.Frame().Select("CAST(total AS INT)")))
}
