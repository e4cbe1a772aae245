package wording

// This file puts advice that names Go into the terms of SQL and of the kernel's commands.

import "regexp"

type rewording struct {
	pattern *regexp.Regexp
	with    string
}

func rewordings(pairs ...string) (all []rewording) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, rewording{regexp.MustCompile(pairs[i]), pairs[i+1]})
	}
	return all
}

func reword(message string, all []rewording) string {
	for _, r := range all {
		message = r.pattern.ReplaceAllString(message, r.with)
	}
	return message
}

var forSQL = rewordings(
	` \(As gives other names\), or Select or Rename one first`, "",
	`name the inputs with As and put that name in front, or Select or Rename one first`, "give each table an alias and put that in front",
	`give the table another name with As\b`, "give the table another alias",
	`which Explode reaches`, "which unnest reaches",
	`unnest cannot stand inside an expression; use Explode`, "unnest cannot stand here; put it in FROM, or in the select list of a subquery",
	`use Explode\b`, "use unnest",
	`; split it with With`, "; split it with WITH",
	` in a subquery or with With`, " in a subquery",
	`pass a table, made with Read or From`, "name a table or a file",
	`leave it out with Select or Drop`, "leave it out of the select list",
	`and use Rename and Union`, "and use UNION ALL",

	`engine\.DateFormat\("([^"']*)"\)`, "read_csv(…, dateformat = '$1')",
	`engine\.NullWords\("([^"']*)"\)`, "read_csv(…, nullstr = '$1')",
	`engine\.DecimalMark\("([^"']*)"\)`, "read_csv(…, decimal_separator = '$1')",
	`engine\.Encoding\("([^"']*)"\)`, "read_csv(…, encoding = '$1')",
	`engine\.Separator\("([^"']*)"\)`, "read_csv(…, delim = '$1')",
	`engine\.ColumnType\("([^"']*)", "([^"']*)"\)`, "read_csv(…, types = {'$1': '$2'})",
	`engine\.Header\((\w+)\)`, "read_csv(…, header = $1)",
	`engine\.SkipRows\((-?\d+)\)`, "read_csv(…, skip = $1)",
	`engine\.Format\("csv"\), "json", "parquet" or "xlsx"`, "read_csv, read_json, read_parquet or read_xlsx",
	`engine\.Format\("(csv|json|parquet|xlsx)"\)`, "read_$1",
	`engine\.Sheet\("([^"']*)"\)`, "read_xlsx(…, sheet = '$1')",
	`engine\.Sheet\b(\(".*?"\))?`, "read_xlsx's sheet",
	`(engine\.Footer or )?engine\.Range\b`, "read_xlsx's range",
	`engine\.DateFormat\b`, "read_csv's dateformat",
	`engine\.NullWords\b`, "read_csv's nullstr",
	`engine\.DecimalMark\b`, "read_csv's decimal_separator",
	`engine\.Encoding\b`, "read_csv's encoding",
	`engine\.Separator\b`, "read_csv's delim",
	`engine\.ColumnType\b`, "read_csv's types",
	`engine\.SkipRows\b`, "read_csv's skip",
)

// ForSQL rewords a message for someone who wrote SQL, where it names a builder or an option of Read that SQL has its own form of.
func ForSQL(message string) string {
	if message = reword(message, forSQL); workbook.MatchString(message) {
		return csvOption.ReplaceAllString(message, "read_xlsx$1")
	}
	return message
}

// A workbook takes the same options as CSV, through its own function.
var workbook, csvOption = regexp.MustCompile(`(?i)\.xls[xm][:,#]`), regexp.MustCompile(`read_csv(\(…|'s)`)

var forCommands = rewordings(
	`(SUMMARIZE is not supported); use Schema`, "$1; NAME? shows a table's columns, %who lists the names, and Tab completes attached tables",
	`statements, where one is needed$`, "$0; start each with a line %%sql of its own",
	`is neither a grouping key nor inside an aggregate such as sum or min$`, "$0; add it to GROUP BY",
	`; Attach a database\b`, "; %attach a database",
	`\bwhy\.Audit\b`, "%audit",
	`\bwhy\.Trace\b`, "%why",
	`\bwhy\.Diff\b`, "%diff",
	`\bwhy\.Differs\b`, "%differs",
	`\bwhy\.Unwanted\b`, "%unwanted",
	`\bwhynot\.Explain\b`, "%whynot",
	`whynot\.Matches gives the rows that match; there are (\d+)\.`, "%why shows the rows that match and where they come from; there are $1.",
	`Add whynot\.Effort\(([^)]*)\)`, "Put effort=$1 before the table's name",
	`add whynot\.Effort\(([^)]*)\)`, "put effort=$1 before the table's name",
	`; Attach its file\b`, "; %attach its file",
	`whynot\.Effort\(([^)]*)\)`, "effort=$1",
	`whynot\.Alternatives\(.*?"\)`, "A group of alternatives",
	`with whynot\.Alternatives\b`, "by putting alternatives=a,b before the table's name",
	`\bDiscover tried\b`, "The search tried",
	`that Discover comes up with`, "of attributes",
	`Rename the columns that should pair`, "Give the columns that should pair one name, with AS",
	`; give each table a name, as in engine\.Tables.*`, "; name a query with %%sql NAME, or put a file's path in single quotes",
)

var forFlags = rewordings(
	`; give each table a name, as in engine\.Tables.*`, "; give it with --table NAME=PATH, or put a file's path in single quotes",
	`; Attach (a database|its file)\b`, "; --attach $1",
	`, or Read a file$`, ", or give a file with --table",
)

// ForFlags rewords a message for someone who gives tables on the command line.
func ForFlags(message string) string { return reword(message, forFlags) }

// ForCommands is ForSQL for someone who asks with the kernel's commands too.
func ForCommands(message string) string { return reword(ForSQL(message), forCommands) }
