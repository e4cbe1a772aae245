package sparksql

// This file reads text from JSON. Spark's get_json_object takes what is not JSON and writes numbers its own way, so the document is
// parsed as a variant.

import (
	"regexp"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

var quotedKey = regexp.MustCompile(`\.("[^"]*")`)

// jsonScalar writes the variant @x as DuckDB does. A decimal of up to 15 digits is the shortest text of its float. DuckDB writes
// other values anew, in a way that Spark cannot follow.
const jsonScalar = `CASE WHEN @x IS NULL OR is_variant_null(@x) THEN NULL` +
	` WHEN schema_of_variant(@x) IN ('STRING', 'BIGINT', 'BOOLEAN') THEN CAST(@x AS STRING)` +
	` WHEN schema_of_variant(@x) RLIKE '^DECIMAL.([1-9]|1[0-5]),0' THEN concat(to_json(@x), '.0')` +
	` WHEN schema_of_variant(@x) RLIKE '^DECIMAL.([1-9]|1[0-5]),' AND to_json(@x) NOT LIKE '%0.00000%' THEN to_json(@x)` +
	` ELSE raise_error('on Spark, json_extract_string and ->> give no object, no array and no number with an exponent or many digits') END`

func (w sparkWriter) jsonRule(e *plan.Expr) (rule, bool) {
	if e.Op != "json_extract_string" {
		return rule{}, false
	}
	path, ok := w.constant(e, 1, "path")
	if !ok {
		return null(e), true
	}
	const text = "transform(array(try_variant_get(@parse(@1), @3, 'variant')), @x -> " + jsonScalar + ")[0]"
	return rule{
		sql: with(text, "@parse", "parse_json"), lenient: with(text, "@parse", "try_parse_json"), given: "@1 IS NOT NULL AND try_parse_json(@1) IS NULL",
		constants: []string{Text(quotedKey.ReplaceAllString(path, "[$1]"))},
	}, true
}
