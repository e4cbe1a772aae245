package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

const staff = "id,name,dept,Hire Date,unit price,order,e-mail\n1,Ann,Sales,2020-01-05,10.5,1,a@x\n"

func writeFiles(t *testing.T, files map[string]string) {
	for path, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func TestErrorsNameTheMend(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"staff.csv": staff, "days.csv": "day\n01/02/2020\n"})
	db := open(t)
	emp := db.Read("staff.csv")
	for query, ending := range map[string]string{
		`FROM emp WHERE dept = "Sales"`:                   `for text write 'Sales'`,
		`FROM emp WHERE dept IN ('a', "it's")`:            `for text write 'it''s'`,
		`FROM emp WHERE dept = "nme"`:                     `for text write 'nme', or did you mean the column name?`,
		`FROM emp WHERE name = Ann`:                       `as in 'Ann'; there are id, name, dept, Hire Date, unit price, order, e-mail`,
		`FROM emp WHERE dept = nme`:                       `no column "nme"; did you mean "name"?`,
		`SELECT "nme" FROM emp`:                           `no column "nme"; did you mean "name"?`,
		`FROM emp WHERE dept = ‘Sales’`:                   `straight ones: 'text' or "a column"`,
		`SELECT hire date FROM emp`:                       `write "Hire Date"`,
		`SELECT e.unit price FROM emp e`:                  `write "unit price"`,
		`SELECT sum(unit price) FROM 'staff.csv'`:         `write "unit price"`,
		`FROM emp WHERE Hire Date > '2020-01-01'`:         `write "Hire Date"`,
		`SELECT [Hire Date] FROM emp`:                     `write "Hire Date"`,
		"SELECT `Hire Date` FROM emp":                     `write "Hire Date"`,
		`SELECT e-mail FROM emp`:                          `write "e-mail"`,
		`SELECT name, order FROM emp`:                     `write "order"`,
		`FROM (SELECT 1 AS "a b") WHERE a b = 1`:          `write "a b"`,
		`FROM emp WHERE id = ORDER BY id`:                 `syntax error at or near "ORDER"`,
		`SELECT TOP 3 * FROM emp`:                         `LIMIT 3`,
		`FROM emp LIMIT 1, 2`:                             `write LIMIT 2 OFFSET 1`,
		`SELECT dept FROM emp GROUP BY dept WHERE id > 1`: `write HAVING`,
		`SELECT (id + 1 FROM emp`:                         `this ( has no )`,
		`SELECT nvl(name, '') FROM emp`:                   `write coalesce(a, b)`,
		`SELECT datediff(day, now(), now())`:              `datediff('day', …)`,
		`SELECT name + '!' FROM emp`:                      `write ||`,
		`FROM emp WHERE "Hire Date" > 2021-01-01`:         `write '2021-01-01'`,
		`FROM emp WHERE name = 'O'Brien'`:                 `as in 'it''s'`,
		`FROM emp WHERE name = 1`:                         `in single quotes, or use TRY_CAST`,
		`SELECT name FROM emp a, emp b`:                   `write a.name or b.name`,
		`FROM data/staff.csv`:                             `write 'data/staff.csv'`,
		`FROM staff`:                                      `write 'staff.csv'`,
		`FROM 'days.csv'`:                                 `or read_csv(…, dateformat = '%m/%d/%Y')`,
	} {
		_, err := db.SQL(query, engine.Tables{"emp": emp}).Collect(t.Context())
		if assert.Error(t, err, query) {
			assert.Equal(t, ending, err.Error()[max(0, len(err.Error())-len(ending)):], "%s: %v", query, err)
		}
	}
	for message, q := range map[string]*engine.Frame{
		`for text write 'Sales'`:                           emp.Where(`dept = "Sales"`),
		`write "unit price"`:                               emp.Agg("sum(unit price)"),
		`engine.DateFormat("%d/%m/%Y")`:                    db.Read("days.csv"),
		`Where("CAST(name AS INT) > 1"): the query failed`: emp.Where("CAST(name AS INT) > 1").Select("id").Limit(2),
	} {
		_, err := q.Collect(t.Context())
		assert.ErrorContains(t, err, message)
	}
}

func TestAMissingFileIsFoundNearby(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"work/data/raw/a.csv": staff, "work/b.csv": staff, "beside/c.csv": staff, "work/x/d.csv": staff, "work/y/d.csv": staff,
		"work/.git/e.csv": staff, "work/1/2/3/4/f.csv": staff,
	})
	t.Chdir("work")
	db := open(t)
	for path, meant := range map[string]string{
		"a.csv": `"data/raw/a.csv"`, "data/a.csv": `"data/raw/a.csv"`, "data/raw/b.csv": `"b.csv"`, "no/such/b.csv": `"b.csv"`,
		"c.csv": `"../beside/c.csv"`, "d.csv": `"x/d.csv" or "y/d.csv"`, "data/e.csv": "", "data/f.csv": "",
	} {
		_, err := db.Read(path).Count(t.Context())
		require.ErrorIs(t, err, os.ErrNotExist)
		if meant == "" {
			assert.NotContains(t, err.Error(), "did you mean")
		} else {
			assert.ErrorContains(t, err, "did you mean "+meant+"?")
		}
	}
}
