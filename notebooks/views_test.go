package notebooks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestViews(t *testing.T) {
	const (
		a        = "%%sql a\nSELECT "
		b        = "%%sql b\nSELECT n * 10 AS n FROM a"
		showRows = "func rows(q *engine.Frame) any { all, err := q.Collect(ctx); if err != nil { return err }; return all[0][`n`] }\n"
	)
	outdated := func(name string, cell int, sources string) string {
		return fmt.Sprintf("warning: %s is out of date: cell %d made it from the earlier %s; run that cell again to update it\n", name, cell, sources)
	}
	now := func(names string) string {
		return "warning: now out of date: " + names + "; run again the Go cells that made them\n"
	}
	cells := []struct{ code, value, stdout, stderr, failure string }{
		1: {code: showRows},
		2: {code: a + "1 AS n"},
		3: {code: b},
		4: {code: "%%sql c\nSELECT a.n + b.n AS n FROM a, B"},
		5: {code: a + "2 AS n", stdout: "Refreshed b, c.\n"},
		6: {code: "rows(c)", value: "22"},

		// A view that no longer plans is an error, until it does again.
		7:  {code: a + "2 AS m", stdout: "Refreshed b, c.\n", stderr: `(?s)^warning: b now fails: cell 3, line 2: no column "n".*warning: c now fails`},
		8:  {code: "c", failure: `cell 3, line 2: no column "n"`},
		9:  {code: "a := 3", stdout: "Refreshed b, c.\n", stderr: `^warning: b now fails: cell 3, line 2: .*"a"`},
		10: {code: "b.Count(ctx)", failure: `"a"`},
		11: {code: `a := db.SQL("SELECT 4 AS n", nil)`, stdout: "Refreshed b, c.\n"},
		12: {
			code: "var got []any\nfor i := range 3 { a = db.From([]engine.Row{{`n`: i}}); got = append(got, rows(c)) }\n" +
				"fmt.Println(got)\ngot = nil\na = db.SQL(`SELECT 2 AS n`, nil)",
			stdout: "[0 11 22]\nRefreshed b, c.\n",
		},

		// Go's values stay as they are, and say so.
		13: {code: "q := b.Where(`n > 0`)\nvar n any\nfunc load() { n = rows(q) }\nload()\nlive := func() any { return rows(b) }"},
		14: {code: "%%sql d\nFROM q"},
		15: {code: a + "5 AS n", stdout: "Refreshed b, c.\n", stderr: now("n, q")},
		16: {code: "live()", value: "50"},
		17: {code: "func show() any { return n }\nshow()", value: "20", stderr: outdated("n", 13, "a, b")},
		18: {code: "%%sql\nFROM d", stderr: outdated("q", 13, "a, b")},
		19: {code: "copied := rows(d)", stderr: outdated("q", 13, "a, b")},
		20: {code: "q := b.Where(`n > 0`)\nload()\nfmt.Sprint(n, rows(d))", value: "50 50", stdout: "Refreshed d.\n"},
		21: {code: "%who", stdout: `(?m)^copied .*\(out of date: cell 19 made it from the earlier a, b, d, q\)$`},
		22: {code: a + "5 AS n"},
		23: {code: "n", value: "50"},

		// A view can read the one that it replaces, but not in a circle.
		24: {code: "q, n, copied, d = nil, nil, nil, nil"},
		25: {code: "%%sql b\nSELECT n + 1 AS n FROM b", stdout: "Refreshed c.\n"},
		26: {code: a + "6 AS n", stdout: "Refreshed b, c.\n"},
		27: {code: a + "n FROM c", failure: "cell 27, line 1: a cannot read c, which reads a; give this query another name"},
		28: {code: "rows(c)", value: "67"},

		// Go takes a name over.
		29: {code: `b = db.SQL("SELECT 100 AS n", nil)`, stdout: "Refreshed c.\n"},
		30: {code: a + "7 AS n", stdout: "Refreshed c.\n"},
		31: {code: "a = a.Select(`n + 1 AS n`)\nfmt.Sprint(rows(b), rows(c))", value: "100 108", stdout: "Refreshed c.\n"},

		32: {code: "%reset\n" + showRows + `c := db.SQL("SELECT 0 AS n", nil)`},
		33: {code: a + "8 AS n"},
		34: {code: "rows(c)", value: "0"},

		// A value is followed however it is stored, and stays out of date until it is surely assigned.
		35: {code: `import "strings"
			type box struct{ n any }
			func (x *box) load() { x.n = rows(a) }
			func put(to map[int]any, from []any) { to[0] = from[len(from)-1] }
			func relay(to map[int]any, from []any) { put(to, append(from, rows(a))) }
			var boxed box
			var text strings.Builder
			filled, plain, copied, n := map[int]any{}, []any{0}, []any{0}, any(0)
			boxed.load()
			relay(filled, plain)
			copy(copied[:], []any{rows(a)})
			text.WriteString(fmt.Sprint(rows(a), plain))
			for { n = rows(a); panic("halfway") }`, failure: "halfway"},
		36: {code: a + "9 AS n", stderr: now("boxed, copied, filled, n, text")},
		37: {code: "if len(plain) > 1 { n = 0 }"},
		38: {code: "n = []any{rows(a)}[len(plain)]", failure: "out of range"},
		39: {code: "n", value: "8", stderr: outdated("n", 35, "a")},
		40: {code: "for range 1 { n = rows(a) }\nn", value: "9"},
	}[1:]
	var codes []string
	for _, c := range cells {
		codes = append(codes, c.code)
	}
	for i, got := range runCells(t, codes...) {
		c, streams, value := cells[i], map[string]string{}, ""
		for _, o := range got {
			streams[o.Stream] += string(o.Text)
			if o.Type == "execute_result" {
				value = string(o.Data["text/plain"])
			}
		}
		for name, want := range map[string]string{"stdout": c.stdout, "stderr": c.stderr} {
			if want == "" || strings.HasSuffix(want, "\n") {
				assert.Equal(t, want, streams[name], "cell %d", i+1)
			} else {
				assert.Regexp(t, want, streams[name], "cell %d", i+1)
			}
		}
		if c.value != "" {
			assert.Equal(t, c.value, value, "cell %d", i+1)
		}
		assert.Contains(t, got.Failure(), c.failure, "cell %d", i+1)
		assert.Equal(t, c.failure == "", got.Failure() == "", got.Failure())
	}
}
