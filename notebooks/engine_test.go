package notebooks

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUncleanFilesAreReadOrRefused(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"prices.csv": "Price report;;\n;;\nItem;Price;Zip\nTea;0,15;02134\nRice;3,5;10004\n",
		"days.csv":   "Day\n01/02/2024\n03/04/2024\n",
		"cut.jsonl":  "{\"a\": 1}\n{\"a\": 2}\n{\"a\":",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	got := runCells(t,
		fmt.Sprintf("dir := %q\nprices := db.Read(dir + \"/prices.csv\")\nprices.Collect(ctx)", dir),
		"prices.Schema(ctx)",
		`db.Read(dir + "/days.csv")`,
		`db.Read(dir+"/days.csv", engine.DateFormat("%m/%d/%Y")).Select("month(Day) AS m").Collect(ctx)`,
		`db.Read(dir + "/cut.jsonl")`,
	)
	assert.Equal(t, "[map[Item:Tea Price:0.15 Zip:02134] map[Item:Rice Price:3.5 Zip:10004]]", got[0].Plain(), got[0].Failure())
	assert.Regexp(t, `^Item: text\nPrice: float\nZip: text\nNote: .*\nNote: `, got[1].Plain())
	assert.Contains(t, got[2].Failure(), "engine.DateFormat")
	assert.Equal(t, "[map[m:1] map[m:3]]", got[3].Plain())
	assert.Contains(t, got[4].Failure(), "cut.jsonl, line 3")
}

func TestBuildersAndSQLAgree(t *testing.T) {
	got := runCells(t,
		`calls, cust := db.Read("data/calls.csv"), db.Read("data/cust.csv")
long := calls.Where("Dur > $1", 30)
cust.SemiJoin(long, "Num").AntiJoin(calls.Where("Dur = 28"), "Num").As("c").LeftJoin(long, "Num").Rename("Name", "who").
	With("hours", "Dur // 11").Drop("Zip").GroupBy("who").Agg("sum(hours) AS n").Distinct().OrderBy("who DESC").Limit(1).Collect(ctx)`,
		"db.SQL(`SELECT Name AS who, sum(Dur // 11) AS n FROM cust JOIN calls USING (Num)\n"+
			"WHERE Dur > 30 AND Num NOT IN (SELECT Num FROM calls WHERE Dur = 28) GROUP BY ALL ORDER BY 1 DESC LIMIT 1`,\n"+
			`engine.Tables{"calls": calls, "cust": cust}).Collect(ctx)`,
		`db.SQL("SELECT rank() FROM calls", engine.Tables{"calls": calls})`,
		"calls.\n\tGroupBy(\"Mon\").\n\tAgg(\"count(*)\")",
	)
	assert.Equal(t, "[map[n:3 who:Dave]]", got[0].Plain(), got[0].Failure())
	assert.Equal(t, got[0].Plain(), got[1].Plain(), got[1].Failure())
	assert.Regexp(t, `^cell 3, line 1: SQL, at 1:8 .*window`, got[2].Failure())
	assert.Regexp(t, `^cell 4, line 2: GroupBy\("Mon"\): no column "Mon"`, got[3].Failure())
}
