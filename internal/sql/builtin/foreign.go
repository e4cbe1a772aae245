package builtin

// This file names what stands here for the common functions of other dialects.

// foreign has, for a function that DuckDB lacks, what to write instead.
var foreign = map[string]string{
	"nvl": "coalesce(a, b)", "isnull": "coalesce(a, b), or a IS NULL", "zeroifnull": "coalesce(a, 0)",
	"iif": "if(condition, a, b)", "iff": "if(condition, a, b)", "nvl2": "if(x IS NOT NULL, a, b)",
	"getdate": "now()", "sysdate": "now()", "curdate": "current_date",
	"dateadd": "d + INTERVAL 1 DAY", "timestampadd": "d + INTERVAL 1 DAY", "add_months": "d + INTERVAL 1 MONTH",
	"timestampdiff": "date_diff('day', a, b)", "months_between": "date_diff('month', a, b)", "eomonth": "last_day(d)",
	"to_char": "strftime(d, '%Y-%m-%d')", "date_format": "strftime(d, '%Y-%m-%d')", "format_date": "strftime(d, '%Y-%m-%d')",
	"to_date": "strptime(text, '%Y-%m-%d')::DATE", "str_to_date": "strptime(text, '%Y-%m-%d')", "parse_date": "strptime(text, '%Y-%m-%d')::DATE",
	"convert": "CAST(x AS type)", "to_number": "CAST(x AS DOUBLE)",
	"charindex": "strpos(text, part)", "locate": "strpos(text, part)", "regexp_like": "regexp_matches(text, pattern)",
	"regexp_substr": "regexp_extract(text, pattern)", "safe_divide": "a / nullif(b, 0)", "div0": "coalesce(a / nullif(b, 0), 0)",
}

// Foreign returns what to write in place of a function of another dialect, or "".
func Foreign(name string) string { return foreign[name] }
