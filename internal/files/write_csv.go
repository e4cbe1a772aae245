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
//
// A row's text goes through one list, since each use of a pattern is compiled anew, which takes seconds on a wide table.
func csvSelect(query string, columns []types.Field, target Target) string {
	var values, cells, texts, others []string
	for i, c := range columns {
		value, cell := ducksql.Rebuild{Base64: true, ToText: true}.DuckDB("result."+quote.Name(c.Name), c.Type), fmt.Sprint("cell", i)
		if c.Type.Nested() {
			value = "CAST(to_json(" + value + ") AS VARCHAR)"
		}
		values = append(values, value+" AS "+cell)
		if c.Type.Kind == types.KindText || c.Type.Kind == types.KindBytes || c.Type.Spelt() || c.Type.Nested() {
			texts = append(texts, cell)
			cell = fmt.Sprintf("texts[%d]", len(texts))
		} else {
			others = append(others, cell+" IS NULL")
		}
		cells = append(cells, cell)
	}
	all := strings.Join(append(texts, "NULL::VARCHAR"), ", ")
	blank := strings.Join(append(others, fmt.Sprintf("regexp_matches(concat(%s), %s)", all, quote.Text(`^`+source.Blank))), " AND ")
	var guard string
	if target.Guard {
		guard = fmt.Sprintf(`WHEN blank OR regexp_matches(v, %s) AND NOT regexp_matches(v, %s) THEN '"''' || replace(v, '"', '""') || '"'`,
			quote.Text(Guardable), quote.Text(SignedNumber))
	}
	spelt := fmt.Sprintf(`list_transform([%s], lambda v: CASE %s WHEN regexp_matches(v, %s) THEN '"' || replace(v, '"', '""') || '"' ELSE v END)`,
		all, guard, quote.Text(`^\z|[`+regexp.QuoteMeta(target.QuotedFor(len(columns)))+`]|`+Mistakable))
	cells[0] = fmt.Sprintf(`CASE WHEN blank AND coalesce(%s) IS NULL THEN '""' ELSE CAST(%s AS VARCHAR) END`, all, cells[0])
	for i, c := range columns {
		cells[i] += " AS " + quote.Name(target.Heading(c.Name))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT *, %s AS texts FROM (SELECT *, %s AS blank FROM (SELECT %s FROM (%s\n) AS result)))",
		strings.Join(cells, ", "), spelt, blank, strings.Join(values, ", "), query)
}
