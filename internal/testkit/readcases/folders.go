package readcases

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// Folders has tables of several files, and paths of every kind.
func Folders() []Case {
	long := "n\n" + strings.Repeat("1234567\n7654321\n", 5000)
	var cases []Case
	for _, c := range []struct {
		files []string
		path  string
		Case
	}{
		{[]string{"p-10.csv", "n\n10\n", "p-2.csv", "n\n2\n", "p-1.csv.gz", Gzipped("n\n1\n"), "_SUCCESS", "", ".p.crc", "x"}, "",
			Case{Name: "folder in order", Columns: "n integer", Rows: `[[1],[2],[10]]`}},
		{[]string{"p01.csv.gz", Gzipped("n\n2\n"), "p1.csv", "n\n1\n"}, "", Case{Name: "shorter name first", Columns: "n integer", Rows: `[[1],[2]]`}},
		{[]string{"a.csv", "n\n1\n", "b.csv", "", "README.md", "# Data"}, "",
			Case{Name: "other and empty files", Columns: "n integer", Rows: `[[1]]`, Notes: []string{"not CSV: README.md", "empty files: b.csv"}}},
		{[]string{"a.csv", "x,y\n1,p\n", "b.csv", "Y;z;X\nq;true;2.5\n"}, "*.csv", Case{
			Name: "columns match by name", Columns: "x float, y text, z boolean", Rows: `[[1,"p",null],[2.5,"q",true]]`,
			Notes: []string{"z: missing from some of the files"}}},
		{[]string{"a.csv", "zip\n10001\n", "b.csv", "zip\n02134\n"}, "*.csv",
			Case{Name: "types span the files", Columns: "zip text", Rows: `[["10001"],["02134"]]`}},
		{[]string{"a.csv", "k,n\na,1.5\n", "b.csv", "k;n\nb;1.234\n"}, "*.csv",
			Case{Name: "one file's mark is not another's", Err: `b.csv, line 2: "1.234" in column "n" can be read in more than one way`}},
		{[]string{"a.jsonl", `{"x":1}`, "b.json", `[{"x":2.5,"y":[]}]`, "c.ndjson.gz", Gzipped(`{"y":["s"]}`)}, "",
			Case{Name: "JSON in every framing", Columns: "x float, y list<text>", Rows: `[[1,null],[2.5,[]],[null,["s"]]]`}},
		{[]string{"a/b/c.csv", "n\n1\n", "d.csv", "n\n2\n", "a/.git/e.csv", "n\n3\n"}, "**/*.csv",
			Case{Name: "any depth", Columns: "n integer", Rows: `[[1],[2]]`}},
		{[]string{"y=2023/city=New%20York/p.csv", "n\n1\n", "y=2024/city=__HIVE_DEFAULT_PARTITION__/p.csv", "n\n2\n"}, "", Case{
			Name: "partitions", Columns: "n integer, y integer, city text", Rows: `[[1,2023,"New York"],[2,2024,null]]`,
			Notes: []string{"y, city: taken from the names of the folders"}}},
		{[]string{"d=2024-01-31/p.jsonl", `{"filename":1}`}, "*/*.jsonl", Case{
			Name: "JSON partitions", Columns: "filename integer, d date", Rows: `[[1,"2024-01-31"]]`, Notes: []string{"d: taken"}}},
		{[]string{"p=1/t.json", `{"data":[{"n":2},{"n":1}]}`, "p=2/t.json", `{"data":[{"n":0}]}`}, "", Case{Name: "records in pages",
			Options: options(engine.Records("/data")), Columns: "n integer, p integer", Rows: `[[2,1],[1,1],[0,2]]`, Notes: []string{"p: taken"}}},
		{[]string{"n=7/p.csv", "n\n1\n"}, "", Case{Name: "partition that the files have", Columns: "n integer", Rows: `[[1]]`, Notes: []string{"n: taken from the files"}}},
		{[]string{"a.csv", "n\n1\n", "a.csv.gz", Gzipped("n\n1\n")}, "",
			Case{Name: "plain and gzipped", Err: "a.csv.gz, so its rows would come twice"}},
		{[]string{"a.csv.zst", Zstd("n\n1\n"), "a.csv.gz", Gzipped("n\n1\n")}, "", Case{Name: "compressed twice", Err: "a.csv.zst, so its rows would come twice"}},
		{[]string{"a.csv.zst", Zstd("n\n1\n") + Zstd("2\n"), "b.csv.gz", Gzipped("n\n3\n"), "c.CSV.ZST", "\x50\x2A\x4D\x18\x01\x00\x00\x00x" + Zstd("n\n4\n")}, "",
			Case{Name: "zstd in several frames", Columns: "n integer", Rows: `[[1],[2],[3],[4]]`}},
		{[]string{"a.jsonl.zst", Zstd(`{"x":1}`)}, "a.jsonl.zst", Case{Name: "zstd JSON", Columns: "x integer", Rows: `[[1]]`}},
		{[]string{"a.csv.zst", Zstd("n\n1\n") + Zstd("2\n3\n")[:6]}, "a.csv.zst", Case{Name: "cut zstd", Err: "the compressed data is cut short"}},
		{[]string{"a.csv", "n\n1\n", "a.csv.gz", Gzipped("n\n1\n")}, "*.csv", Case{Name: "plain without gzipped", Columns: "n integer", Rows: `[[1]]`}},
		{[]string{"a.csv", "t,T\n1,2\n", "b.csv", "t;T\n3;4\n"}, "",
			Case{Name: "names that clash alike", Columns: "t integer, T_2 integer", Rows: `[[1,2],[3,4]]`, Notes: []string{"T_2"}}},
		{[]string{"n=7/p.csv", "n\n1\n"}, "n=7/p.csv", Case{Name: "folders above are no partitions", Columns: "n integer", Rows: `[[1]]`}},
		{[]string{`it's "x" [1]/a*.csv`, "n\n1\n", `it's "x" [1]/ab.csv`, "n\n2\n", `it's "x" 1/ab.csv`, "n\n3\n"}, `it's "x" [1]/a*.csv`,
			Case{Name: "a path that exists is no pattern", Columns: "n integer", Rows: `[[1]]`}},
		{[]string{"d [1]/a.csv", "n\n1\n", "d 1/a.csv", "n\n3\n"}, "d [1]/?.csv",
			Case{Name: "pattern below brackets", Columns: "n integer", Rows: `[[1]]`}},
		{[]string{"T.TSV", "a\tb\nx, y\t1\n"}, "T.TSV", Case{Name: "TSV", Columns: "a text, b integer", Rows: `[["x, y",1]]`}},
		{[]string{"export", "n\n1\n"}, "export",
			Case{Name: "format given", Options: options(engine.Format("CSV")), Columns: "n integer", Rows: `[[1]]`}},

		{[]string{"export", "n\n1\n"}, "export", Case{Name: "no extension", Err: `engine.Format("csv")`}},
		{[]string{"a.csv", "n\n1\n", "b.json", "{}"}, "", Case{Name: "two formats", Err: "a.csv is CSV but"}},
		{[]string{"calls.csv", ""}, "cals.csv", Case{Name: "slip", Err: `file does not exist; did you mean "calls.csv"?`}},
		{nil, "*.csv", Case{Name: "no match", Err: "matches nothing"}},
		{nil, "", Case{Name: "empty folder", Err: "has no files to read"}},
		{[]string{"_delta_log/0.json", "{}", "p.parquet", ""}, "", Case{Name: "Delta", Err: "Delta Lake table"}},
		{[]string{"_delta_log/0.json", "{}", "p.parquet", ""}, "*.parquet", Case{Name: "pattern in Delta", Err: "Delta Lake table"}},
		{[]string{"t/_delta_log/0.json", "{}", "t/y=1/p.parquet", ""}, "t/y=1", Case{Name: "partition of Delta", Err: "Delta Lake table"}},
		{[]string{"t/_delta_log/0.json", "{}", "t/y=1/p.parquet", ""}, "**/*.parquet", Case{Name: "pattern above Delta", Err: "Delta Lake table"}},
		{[]string{"Y=1/p.csv", "n\n1\n", "y=2/p.csv", "n\n2\n"}, "", Case{Name: "partitions in two cases", Err: "with Y= and others with y="}},
		{[]string{"y=9/t/y=1/p.csv", "n\n1\n", "y=9/t/q.csv", "n\n2\n"}, "y=9/t", Case{Name: "partition above and below", Err: "q.csv: a folder above the table starts with y="}},
		{[]string{"a.csv", "t,T\n1,2\n", "b.csv", "T\n3\n"}, "", Case{Name: "names that only case tells apart", Err: "b.csv would be one column"}},
		{[]string{"c=%E9/p.csv", "n\n1\n"}, "", Case{Name: "partition not UTF-8", Err: `"c=%E9" does not spell UTF-8`}},
		{[]string{"a.csv", "x,y\n1,2\n", "b.csv", "x,y\n1,2\n3\n"}, "", Case{Name: "fault in a later file", Err: "b.csv, line 3:"}},
		{[]string{"a.csv.gz", Gzipped(long)[:150]}, "a.csv.gz", Case{Name: "cut gzip", Err: "the compressed data is cut short"}},
		{[]string{"a.parquet", "PAR1 and no more"}, "a.parquet", Case{Name: "cut Parquet", Err: "a.parquet: the file is damaged, cut short"}},
		{[]string{"a.parquet", ""}, "a.parquet", Case{Name: "empty Parquet", Err: "a.parquet: the file is damaged, cut short"}},
		{[]string{"a.csv", "PK\x03\x04"}, "a.csv", Case{Name: "workbook", Err: "Excel workbook"}},
	} {
		c.Files, c.Path = c.files, c.path
		cases = append(cases, c.Case)
	}
	return cases
}

// Links has folders in which a file has several names.
func Links() []Case {
	const n, twice = "n integer", "read under another name"
	years := []string{"t/year=2023/a.csv", "n\n1\n", "t/year=2024/a.csv", "n\n2\n", "t/latest", Link + "year=2024"}
	looped := []string{"t/a/1.csv", "n\n1\n", "t/b/2.csv", "n\n2\n", "outside.csv", "n\n9\n",
		"t/a/b", Link + "../b", "t/b/a", Link + "../a", "t/self", Link + ".", "t/up", Link + ".."}
	return []Case{
		{Name: "link to a folder", Files: years, Path: "t", Columns: n + ", year integer", Rows: `[[1,2023],[2,2024]]`,
			Notes: []string{"two: latest/a.csv", "year: taken"}},
		{Name: "link in a pattern", Files: years, Path: "t/*/a.csv", Columns: n + ", year integer", Rows: `[[1,2023],[2,2024]]`,
			Notes: []string{twice, "year: taken"}},
		{Name: "link by itself", Files: years, Path: "t/latest", Columns: n, Rows: `[[2]]`},
		{Name: "link to a file", Files: []string{"t/b.csv", "n\n1\n", "t/c.csv", "n\n2\n", "t/a.csv", Link + "c.csv", "u", Link + "t"}, Path: "u",
			Columns: n, Rows: `[[1],[2]]`, Notes: []string{"two: a.csv"}},
		{Name: "links that lead outside", Files: []string{"raw/a.csv", "n\n1\n", "t/latest", Link + "../raw", "t/y=1", Link + "../raw"}, Path: "t",
			Columns: n + ", y integer", Rows: `[[1,1]]`, Notes: []string{twice, "y: taken"}},
		{Name: "links in a loop", Files: looped, Path: "t", Columns: n, Rows: `[[1],[2]]`, Notes: []string{twice}},
		{Name: "links in a loop under a pattern", Files: looped, Path: "t/**/*.csv", Columns: n, Rows: `[[1],[2]]`, Notes: []string{twice}},
	}
}
