package sparksql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
)

// TestText runs two commands, with no cluster. "sql" prints a query's statement or its refusal. "expr" does so for an
// expression over orders on each line.
func TestText(t *testing.T) {
	texttest.Run(t, func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string {
		write := func(text string) string {
			root, err := query(text).Plan(t.Context())
			require.NoError(t, err)
			tables := map[source.Source]string{}
			for node := range plan.Nodes(root) {
				if scan, ok := node.(*plan.Scan); ok && scan.Source.Table() != "" {
					tables[scan.Source] = scan.Source.Table()
				}
			}
			statement, err := sparksql.Select(root, tables, "")
			if err != nil {
				return "refused: " + err.Error()
			}
			return statement
		}
		if d.Cmd == "sql" {
			return write(d.Input)
		}
		var out strings.Builder
		for line := range strings.SplitSeq(d.Input, "\n") {
			item := write("SELECT " + line + " AS item FROM orders")
			if _, inner, written := strings.Cut(item, "(SELECT "); written {
				item, _, _ = strings.Cut(inner, " AS `item`")
			}
			fmt.Fprintf(&out, "%s\n  %s\n", line, item)
		}
		return out.String()
	})
}
