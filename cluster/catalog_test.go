package cluster_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestTableReadsTheCatalog(t *testing.T) {
	db, ctx, folder := testengine.Spark(t), t.Context(), t.TempDir()
	other := connect.New(testengine.Cluster(t).URL, sparksql.Settings, sparksql.Tuning...)
	defer func() { require.NoError(t, other.Close()) }()
	schema := "s" + strings.ToLower(rand.Text())
	run := func(statement string) {
		require.NoError(t, other.Do(ctx, func(s *connect.Session) error {
			_, err := s.Command(ctx, connect.Message{"sql_command": connect.Message{"input": connect.SQL(strings.ReplaceAll(statement, "@", schema))}})
			return err
		}))
	}
	run("CREATE SCHEMA @ LOCATION " + sparksql.Text(folder+string(os.PathSeparator)+"warehouse"))
	defer run("DROP SCHEMA @ CASCADE")
	run("CREATE TABLE @.t@ USING parquet AS SELECT 1 AS id, 1.50 AS price, TIMESTAMP '2024-01-01 00:30:00+02:00' AS at, " +
		"TIMESTAMP_NTZ '2024-01-01 01:00:00' AS local, map('k', array(1Y)) AS m, named_struct('a b', 0.5F) AS s, INTERVAL 1 DAY AS wait")
	run("CREATE VIEW @.v AS SELECT id % 4 AS n, count(*) AS c FROM range(8) GROUP BY 1")

	table := db.Table("T" + schema).Drop("wait")
	rows, err := table.Collect(ctx)
	require.NoError(t, err)
	assert.Equal(t, "[map[at:2023-12-31 22:30:00 +0000 UTC id:1 local:2024-01-01 01:00:00 +0000 UTC m:map[k:[1]] price:1.50 s:map[a b:0.5]]]", fmt.Sprint(rows))
	_, err = db.Table("t" + schema).Collect(ctx)
	assert.ErrorContains(t, err, `column "wait" of spark_catalog.`)

	var ns []int
	require.NoError(t, db.SQL("SELECT n FROM spark_catalog."+schema+".v", nil).Scan(ctx, &ns))
	assert.Equal(t, []int{0, 1, 2, 3}, ns)
	_, err = db.SQL("FROM shop.main.orders", engine.Tables{"orders": table}).Schema(ctx)
	assert.NoError(t, err, "a name that the catalog lacks is still that of a frame")
	_, err = db.Table(schema + ".nothing").Schema(ctx)
	assert.ErrorContains(t, err, "no table")

	earlier, err := (*lazy.Frame)(table).Plan(ctx)
	require.NoError(t, err)
	run("INSERT INTO @.t@ SELECT * FROM @.t@")
	changed, err := (*lazy.Frame)(table).Changed(ctx, earlier)
	require.NoError(t, err)
	assert.NotNil(t, changed)
	n, err := table.Count(ctx)
	require.NoError(t, err)
	assert.EqualValues(t, 2, n)
	assert.ErrorContains(t, db.Attach(ctx, "shop", "shop.duckdb"), "its own catalog")
}
