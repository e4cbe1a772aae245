package display_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestADbtTestShowsItsRowsAndCauses(t *testing.T) {
	project, err := dbt.Load(t.Context(), testengine.Embedded(t), "../notebooks/data/dbt_shop")
	require.NoError(t, err)
	project = project.With("stg_customers", `select id as customer_id, name from shop.main.raw_customers where email <> '<img src=x>'`)
	result, err := project.Test(t.Context(), "not_null_orders_customer")
	require.NoError(t, err)
	shown, err := display.Render(t.Context(), result)
	require.NoError(t, err)
	for _, form := range []string{"text/plain", "text/html"} {
		for _, text := range []string{"FAIL not_null_orders_customer: 2 failures", "models/marts/orders.sql:18", "drops the partner rows with id 3", "NULL"} {
			require.Contains(t, shown[form], text)
		}
	}
	require.NotContains(t, shown["text/html"], "<img src=x>")
}
