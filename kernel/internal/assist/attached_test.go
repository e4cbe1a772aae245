package assist

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAttachedTables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.duckdb")
	file, err := sql.Open("duckdb", path)
	require.NoError(t, err)
	_, err = file.Exec(`CREATE SCHEMA raw; CREATE TABLE raw.orders (id INT, amount INT); CREATE VIEW orders AS SELECT id FROM raw.orders;
		CREATE TABLE "order lines" (sku TEXT); CREATE TABLE shipments (day DATE)`)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	f := newFixture(t)
	require.NoError(t, f.db.Attach(t.Context(), "shop", path))
	for code, want := range map[string]string{
		`db.Table("sh‸")`:                          "shipments shop",
		`db.Table("shop.‸`:                         `\"order lines\" shipments main raw`,
		`db.Table("raw.orders").Where("am‸")`:      "amount",
		"%%sql\nFROM ord‸":                         `"order lines" shop.main.orders shop.raw.orders`,
		"%%sql\nFROM shipments JOIN Shop.raw.‸":    "orders",
		"%%sql\nSELECT o.‸ FROM raw.orders o":      "id amount",
		"db.SQL(`FROM \"shop\".\"main\".s‸`, nil)": "shipments",
	} {
		before, after, _ := strings.Cut(code, caret)
		assert.Equal(t, want, strings.Join(texts(f.Complete(before+after, len(before))), " "), code)
	}
}
