package notebooks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSQLCells(t *testing.T) {
	got := runCells(t,
		"calls := db.Read(\"data/calls.csv\")\nfunc total() (int64, error) { return long.Count(ctx) }\nvar long *engine.Frame",
		"// The longest call.\n%%sql long\nSELECT Dur FROM CALLS\nORDER BY Dur DESC LIMIT 1",
		"total()",
		"%%sql long\nSELECT Dur\nFROM calls WHERE 'é' < Nmu",
		"total()",
		"%%sql\nSELECT * FROM cals",
		"%%sql SELECT 1",
		// The session is that of the frames named, and else the current db.
		"db, err := engine.Open(engine.MaxRows(1))",
		"%%sql two\nSELECT 1 AS n UNION ALL SELECT 2",
		"two.Collect(ctx)",
		"%%sql two\nSELECT Mo FROM calls GROUP BY Mo",
		"two.Collect(ctx)",
		"other := db.From([]engine.Row{{\"n\": 1}})",
		"%%sql\nSELECT * FROM calls, other",
	)
	assert.Empty(t, got[1].Failure())
	assert.Contains(t, got[1][0].Data["text/html"], "<table")
	assert.Equal(t, "1", got[2].Plain())
	assert.Equal(t, `cell 4, line 3: no column "Nmu"; did you mean "Num"?
  cell 4, line 3 | FROM calls WHERE 'é' < Nmu
                 |                        ^`, got[3].Failure())
	assert.Equal(t, "1", got[4].Plain())
	assert.Regexp(t, `^cell 6, line 2: .*did you mean "calls"`, got[5].Failure())
	assert.Contains(t, got[6].Failure(), "with the query on the next line")
	assert.Contains(t, got[9].Failure(), "MaxRows")
	assert.Equal(t, "[map[Mo:Feb] map[Mo:Jan]]", got[11].Plain())
	assert.Contains(t, got[13].Failure(), "different sessions")
}

func TestCommands(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.csv"), []byte("n\n7\n"), 0o644))
	t.Setenv("DB_PASS", "sesame")
	cells := []struct{ code, plain, failure string }{
		{code: "%help", plain: `(?s)%%sql \[name\].*!command`},
		{code: "ok, ls := true, []int{1}\ntype T struct{ N int }\nconst c = 2\nfunc f(T) {}\n%who", failure: "line 5: a % command must come before"},
		{code: "ok, ls := true, []int{1}\ntype T struct{ N int }\nconst c = 2\nfunc f(T) {}", plain: "^$"},
		{code: "%who", plain: `^T +type struct{N int}\nc +const int = 2\ndb +\*engine.Session\nf +func\(T\)\nls +\[\]int \(length 1\)\nok +bool = true$`},
		{code: "!ok", plain: "^false$"},
		{code: "!(1 > 2)", plain: "^true$"},
		{code: "%cd " + folder + "\n! ls\ndb.Read(\"a.csv\").Collect(ctx)", plain: "^" + folder + `\na.csv\n\[map\[n:7\]\]$`},
		{code: "%cd absent\nok = false", failure: `^cell 8, line 1: chdir absent: no such file.*\n  cell 8, line 1 \| %cd absent$`},
		{code: "%cd -", plain: "notebooks$"},
		{code: "%env GREETING=a b\n!echo \"$GREETING $ok {ok}\"\n%env GREETING", plain: `^a b  {ok}\na b$`},
		{code: "%env", plain: "(?s)DB_PASS=<hidden>\n.*\nPATH=/"},
		{code: "!echo no >&2; exit 3\nok = false", plain: "^no$", failure: "exit status 3"},
		{code: "!echo early\n%tmie", plain: "^$", failure: "line 2: there is no command %tmie; did you mean %time?"},
		{code: "%time ok", plain: `^true\nTook [\d.]+[µm]?s$`},
		{code: "%time\nls[1]", plain: "^Took", failure: `^cell 15, line 2: panic`},
		{code: "%reset\nok", failure: "line 2: undefined: ok"},
		{code: "db.Read(\"data/plans.csv\").Count(ctx)", plain: "^2$"},
	}
	var codes []string
	for _, c := range cells {
		codes = append(codes, c.code)
	}
	for i, got := range runCells(t, codes...) {
		assert.Regexp(t, cells[i].plain, got.Plain(), cells[i].code)
		assert.Regexp(t, cells[i].failure, got.Failure(), cells[i].code)
		assert.Equal(t, cells[i].failure == "", got.Failure() == "", got.Failure())
	}
}
