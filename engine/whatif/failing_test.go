package whatif_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestExpressionsFailOnlyWhereTheQueryFails(t *testing.T) {
	db := open(t)
	orders := db.From([]engine.Row{
		{"id": 1, "price": 4.0, "qty": 3, "txt": "5"},
		{"id": 2, "price": -1.0, "qty": 0, "txt": "x"},
		{"id": 3, "price": 8.0, "qty": 2, "txt": "7"},
		{"id": 4, "price": nil, "qty": 1, "txt": "1"},
	})
	priced := whatif.Parameterize(orders, "price", "price * p[id]", whatif.Defaults{"p": 1})
	over := func(query string, f *engine.Frame) *engine.Frame { return db.SQL(query, engine.Tables{"o": f}) }
	for _, query := range []string{
		"SELECT count(*) AS n FROM o WHERE CASE WHEN qty > 0 THEN ln(qty) * price END > 1",
		"SELECT count(*) AS n FROM o WHERE try(txt::INT * price) > 1",
		"SELECT sum(coalesce(price, txt::INT)) AS n FROM o",
		"SELECT id, coalesce(price, txt::INT) AS n FROM o",
		"SELECT sum(ln(qty)) AS n FROM o WHERE price > 1",
		"SELECT txt::INT AS n FROM o WHERE price > 1",
		"SELECT count(CASE WHEN price > 0 THEN sqrt(price) END) AS n FROM o",
		// These fail nowhere at the defaults.
		"SELECT count(*) AS n FROM (SELECT * FROM o WHERE price <> 0) WHERE ln(abs(price)) > 1",
		"SELECT sum(CASE WHEN price <> 0 THEN CASE WHEN (8 / price)::INT > 1 THEN 1 ELSE 2 END END) AS n FROM o",
	} {
		t.Run(query, func(t *testing.T) {
			pe, path := provision(t, over(query, priced)), filepath.Join(t.TempDir(), "saved")
			requireRows(t, collect(t, over(query, orders)), eval(t, pe))
			require.NoError(t, pe.Save(t.Context(), path))
			pe, err := whatif.Load(t.Context(), db, path)
			require.NoError(t, err)
			requireRows(t, collect(t, over(query, orders.With("price", "if(id = 3, 0, price)"))), eval(t, pe, whatif.Set("p[3]", 0)))
		})
	}

	outcome, err := provision(t, over("SELECT sum(txt::INT) AS n FROM o WHERE price > 1", priced)).Eval(t.Context(), whatif.Set("p[2]", -2))
	require.NoError(t, err)
	_, err = outcome.Collect(t.Context())
	require.ErrorContains(t, err, "Could not convert string 'x'", "the scenario brings in the row")

	_, err = whatif.Provision(t.Context(), priced.Agg("sum(txt::INT * price) AS n"))
	require.ErrorContains(t, err, "Could not convert string 'x'", "the query itself fails")
}
