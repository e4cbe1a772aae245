package plan

// This file has the catalogue's entries for text.

import "github.com/wherefore-kernel/wherefore/internal/types"

var textFunctions = []Function{
	{Name: "||", Shown: "||;list_concat", takes: concatenation, Is: plain | Infix, Spark: "concat(@1, @2)"},
	{Name: OpLike, Synonyms: "~~ like_escape", Shown: "LIKE", takes: likeness, Is: Strict},
	{Name: OpILike, Synonyms: "~~* ilike_escape", Shown: "ILIKE", takes: likeness, Is: Strict},
	{
		Name: "length", Synonyms: "len char_length character_length array_length cardinality", Shown: "length;len;cardinality",
		takes: length, Is: plain | Recast, Spark: "bigint(length(@1))",
	},
	{Name: "lower", Synonyms: "lcase", takes: edit, Is: plain},
	{Name: "upper", Synonyms: "ucase", takes: edit, Is: plain},
	{Name: "trim", takes: trim, Is: plain},
	{Name: "ltrim", takes: trim, Is: plain},
	{Name: "rtrim", takes: trim, Is: plain},
	padding("lpad"), padding("rpad"),
	{Name: "substring", Synonyms: "substr", takes: optional(1, types.Text, types.Text, types.Int, types.Int), Is: Overflows | Strict},
	{Name: "left", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{Name: "right", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{Name: "replace", takes: fixed(types.Text, types.Text, types.Text, types.Text), Is: plain, Spark: "replace(@1, @2, @3)"},
	{Name: "repeat", takes: fixed(types.Text, types.Text, types.Int), Is: Overflows | Strict},
	{ // DuckDB turns round whole graphemes.
		Name: "reverse", takes: edit, Is: plain,
		Spark: `(CASE WHEN octet_length(@1) = length(@1) THEN reverse(@1) ELSE array_join(reverse(regexp_extract_all(@1, '\\X', 0)), '') END)`,
	},
	{Name: "concat", takes: spelled(1), Is: Safe},
	{Name: "concat_ws", takes: spelled(2), Is: Safe | StrictInFirst},
	{
		Name: "contains", Synonyms: "list_contains array_contains list_has array_has map_contains", Shown: "contains;list_contains;map_contains",
		takes: containment, Is: plain, Spark: "contains(@1, @2)",
	},
	{Name: "starts_with", Synonyms: "prefix ^@", takes: search, Is: plain, Spark: "startswith(@1, @2)"},
	{Name: "ends_with", Synonyms: "suffix", takes: search, Is: plain, Spark: "endswith(@1, @2)"},
	{Name: "strpos", Synonyms: "position instr", takes: fixed(types.Int, types.Text, types.Text), Is: plain, Spark: "bigint(instr(@1, @2))"},
	{Name: "split_part", takes: fixed(types.Text, types.Text, types.Text, types.Int), Is: plain},
	{Name: "string_split", Synonyms: "split str_split string_to_array", takes: fixed(types.ListOf(types.Text), types.Text, types.Text), Is: Safe | StrictInFirst},
	{Name: "regexp_matches", takes: likeness, Is: Strict},
	{Name: "regexp_full_match", Shown: "regexp_full_match;SIMILAR TO", takes: likeness, Is: Strict},
	{Name: "regexp_extract", takes: optional(2, types.Text, types.Text, types.Text, types.Int, types.Text), Is: StrictInFirst},
	{Name: "regexp_extract_all", takes: optional(2, types.ListOf(types.Text), types.Text, types.Text, types.Int, types.Text), Is: StrictInFirst},
	{
		Name: "string_split_regex", Synonyms: "regexp_split_to_array str_split_regex",
		takes: optional(1, types.ListOf(types.Text), types.Text, types.Text, types.Text), Is: StrictInFirst,
	},
	{Name: "json_extract_string", Shown: "->>;json_extract_string", takes: fixed(types.Text, types.Text, types.Text), Is: Strict},
	{Name: "translate", takes: fixed(types.Text, types.Text, types.Text, types.Text), Is: plain, Spark: "translate(@1, @2, @3)"},
	{Name: "strlen", takes: fixed(types.Int, types.Text), Is: plain, Spark: "bigint(octet_length(@1))"},
	{Name: "ascii", takes: fixed(types.Integer(types.Int32), types.Text), Is: plain | Recast, Spark: "bigint(ascii(@1))"},
	{
		Name: "unicode", Synonyms: "ord", takes: fixed(types.Integer(types.Int32), types.Text), Is: plain | Recast,
		Spark: "(CASE WHEN @1 = '' THEN -1L ELSE ascii(@1) END)",
	},
	{Name: "regexp_replace", takes: optional(1, types.Text, types.Text, types.Text, types.Text, types.Text), Is: Strict},
	{ // DuckDB counts edits in bytes.
		Name: "levenshtein", takes: fixed(types.Int, types.Text, types.Text), Is: plain,
		Spark: "bigint(levenshtein(decode(binary(@1), 'ISO-8859-1'), decode(binary(@2), 'ISO-8859-1')))",
	},
	{Name: "md5", takes: edit, Is: plain, Spark: "md5(@1)"},
	{Name: "sha1", takes: edit, Is: plain, Spark: "sha1(@1)"},
	{Name: "sha256", takes: edit, Is: plain, Spark: "sha2(@1, 256)"},
	{
		Name: "chr", takes: fixed(types.Text, types.Int), Is: Strict, DuckDB: "chr(@1::INTEGER)", Fault: "concat('no character has the code ', @1)",
		SparkOrNull: `(CASE WHEN @1 = 65279 THEN '\uFEFF' WHEN @1 BETWEEN 0 AND 55295 OR @1 BETWEEN 57344 AND 1114111 THEN ` +
			"decode(unhex(lpad(hex(@1), 8, '0')), 'UTF-32') END)",
	},
}

func padding(name string) Function {
	return Function{
		Name: Op(name), takes: fixed(types.Text, types.Text, types.Int, types.Text), Is: Strict, DuckDB: name + "(@1, @2::INTEGER, @3)",
		SparkOrNull: "(CASE WHEN @2 BETWEEN -2147483648 AND 2147483647 AND (@3 <> '' OR @2 <= length(@1)) THEN " + name + "(@1, int(@2), @3) END)",
		Fault:       "'" + name + " has nothing to pad with, or too long a length'",
	}
}
