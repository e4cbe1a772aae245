package ducksql_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// byName is the dialect with a file's name in place of the SQL that reads it.
type byName struct{ ducksql.Dialect }

func (d byName) Table(from source.Source) string { return cmp.Or(from.Table(), d.Dialect.Table(from)) }

// TestText runs two commands. "sql" prints a query's statement, and the rows that DuckDB gives for it. "expr" takes an
// expression over orders on each line, and prints its SQL.
func TestText(t *testing.T) {
	texttest.Run(t, func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string {
		write := func(q *lazy.Frame) string {
			root, err := q.Plan(t.Context())
			require.NoError(t, err)
			statement, err := gen.Select(byName{}, root)
			require.NoError(t, err)
			return statement
		}
		var out strings.Builder
		if d.Cmd == "expr" {
			for line := range strings.SplitSeq(d.Input, "\n") {
				statement := write(query("SELECT " + line + " AS x FROM orders"))
				_, item, _ := strings.Cut(statement, "(SELECT ")
				item, _, _ = strings.Cut(item, ` AS "x"`)
				fmt.Fprintf(&out, "%s\n  %s\n", line, item)
			}
			return out.String()
		}
		fmt.Fprintln(&out, write(query(d.Input)))
		table, err := query(d.Input).Collect(t.Context())
		if err != nil {
			fmt.Fprintln(&out, "=> error:", err)
		}
		for _, row := range table.Rows {
			cells := make([]string, len(row))
			for i, c := range table.Columns {
				cells[i] = types.Show(row[i], c.Type)
			}
			fmt.Fprintln(&out, "=>", strings.Join(cells, " | "))
		}
		return out.String()
	})
}
