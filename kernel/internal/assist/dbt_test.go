package assist

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNamesOfADbtProjectAreCompleted(t *testing.T) {
	f := newFixture(t)
	f.run(`project, err := dbt.Load(ctx, db, "../../../notebooks/data/dbt_shop")`)
	for code, want := range map[string]string{
		`project.Model("stg_s‸")`:                 "stg_shipments",
		`project.Test(ctx, "unique_o‸`:            "unique_orders_order_id",
		`project.Model("orders").Where("carri‸")`: "carrier",
	} {
		before, after, _ := strings.Cut(code, caret)
		assert.Equal(t, want, strings.Join(texts(f.Complete(before+after, len(before))), " "), code)
	}
}
