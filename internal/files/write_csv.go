package files

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// csvSelect gives each cell of a query's rows as CSV is to have it, since COPY cannot be told which values to quote.
//
// Read leaves out a row that is blank. So in one the text is guarded, and if all is NULL the first cell is "".
func csvSelect(query string, columns []types.Field, target Target) string {
	var values, cells, texts, others []string
	quoted := quote.Text(`^\z|[` + regexp.QuoteMeta(target.QuotedFor(len(columns))) + `]|` + Mistakable)
	for i, c := range columns {
		value, v := ducksql.Rebuild{Base64: true}.DuckDB("result."+quote.Name(c.Name), c.Type), fmt.Sprint("cell", i)
		if c.Type.Nested() {
			value = "CAST(to_json(" + value + ") AS VARCHAR)"
		}
		values = append(values, value+" AS "+v)
		cell := v
		if c.Type.Kind == types.KindText || c.Type.Kind == types.KindBytes || c.Type.Nested() {
			texts = append(texts, v)
			var guard string
			if target.Guard {
				guard = fmt.Sprintf(`WHEN blank OR regexp_matches(%[1]s, %[2]s) AND NOT regexp_matches(%[1]s, %[3]s) THEN '"''' || replace(%[1]s, '"', '""') || '"'`,
					v, quote.Text(Guardable), quote.Text(SignedNumber))
			}
			cell = fmt.Sprintf(`CASE %[2]s WHEN regexp_matches(%[1]s, %[3]s) THEN '"' || replace(%[1]s, '"', '""') || '"' ELSE %[1]s END`, v, guard, quoted)
		} else {
			others = append(others, v+" IS NULL")
		}
		cells = append(cells, cell)
	}
	blank := strings.Join(append(others, fmt.Sprintf("regexp_matches(concat(%s), %s)",
		strings.Join(append(texts, "''"), ", "), quote.Text(`^`+source.Blank))), " AND ")
	cells[0] = fmt.Sprintf(`CASE WHEN blank AND coalesce(%s) IS NULL THEN '""' ELSE CAST(%s AS VARCHAR) END`, strings.Join(append(texts, "NULL"), ", "), cells[0])
	for i, c := range columns {
		cells[i] += " AS " + quote.Name(target.Heading(c.Name))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT *, %s AS blank FROM (SELECT %s FROM (%s\n) AS result))",
		strings.Join(cells, ", "), blank, strings.Join(values, ", "), query)
}
