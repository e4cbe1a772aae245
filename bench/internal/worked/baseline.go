package worked

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// Baseline returns a TPC-H query as one would write it for bare DuckDB, reading the files in a folder. Any of the 22 is
// there flat, and those of tpch.Nested are there nested too.
func Baseline(number int, nested bool, dir string) string {
	return OverFiles(bareText(number, nested), dir)
}

func bareText(number int, nested bool) string {
	if nested {
		return unnested[number].Replace(tpch.NestedQuery(number))
	}
	return tpch.Query(number)
}

// OverFiles defines the tables that a query names.
func OverFiles(text, dir string) string {
	text = strings.TrimSpace(text)
	words := word.FindAllString(text, -1)
	var files []string
	for _, table := range tpch.Tables {
		if slices.Contains(words, table) {
			// DuckDB would otherwise store a table that is read twice, and not push each reader's filters into it.
			files = append(files, table+" AS NOT MATERIALIZED (FROM read_parquet("+quote.Text(tpch.Path(dir, table))+"))")
		}
	}
	if rest, ok := strings.CutPrefix(text, "WITH "); ok {
		return "WITH " + strings.Join(files, ",\n") + ",\n" + rest
	}
	return "WITH " + strings.Join(files, ",\n") + "\n" + text
}

var word = regexp.MustCompile(`\w+`)

// unnested moves each nested query's unnest into a select list, which DuckDB runs some twenty times faster than the
// lateral join.
var unnested = map[int]*strings.Replacer{
	1:  lineItems(""),
	3:  lineItems("o_custkey, o_orderdate, o_shippriority, "),
	4:  lineItems("o_orderkey, o_orderdate, o_orderpriority, "),
	6:  lineItems(""),
	10: lineItems("o_custkey, o_orderdate, "),
	13: strings.NewReplacer(
		"customer_nested\n    LEFT JOIN unnest(list_filter(c_orders, lambda x: x.o_comment NOT LIKE '%special%requests%')) AS placed(o) ON true",
		`(
    SELECT c_custkey, unnest(CASE WHEN len(placed) > 0 THEN placed ELSE [NULL] END) AS o
    FROM (SELECT c_custkey, list_filter(c_orders, lambda x: x.o_comment NOT LIKE '%special%requests%') AS placed FROM customer_nested)
  )`),
}

func lineItems(columns string) *strings.Replacer {
	return strings.NewReplacer("orders_nested, unnest(o_lineitems) AS items(l)", "(SELECT "+columns+"unnest(o_lineitems) AS l FROM orders_nested)")
}
