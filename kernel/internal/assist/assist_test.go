package assist

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
)

const (
	caret     = "‸"
	notebooks = "../../../notebooks"
)

type fixture struct {
	*Assistant
	t  *testing.T
	db *engine.Session
}

// newFixture returns an assistant that waits as long as a busy machine needs.
func newFixture(t *testing.T) *fixture {
	session, err := cell.NewSession()
	require.NoError(t, err)
	db, err := engine.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	cell.Define(session, "db", db)
	cell.Define[context.Context](session, "ctx", t.Context())
	f := &fixture{New(session), t, db}
	f.patience = time.Minute
	return f
}

func (f *fixture) try(code string) *cell.Error {
	return f.session.Run(f.t.Context(), cell.Cell{Code: code, Count: 1, Cancel: func() {}, Show: func([]any) error { return nil }})
}

func (f *fixture) run(code string) {
	f.t.Helper()
	if err := f.try(code); err != nil {
		f.t.Fatal(err.Report())
	}
}

func texts(c Completion) (all []string) {
	for _, m := range c.Matches {
		all = append(all, m.Text)
	}
	return all
}

// TestGolden runs each file of testdata as one notebook. Each line of a question is a cell, with ⏎ for a line break. An
// answer shows the text that is replaced, and the matches. The -rewrite flag saves new answers.
func TestGolden(t *testing.T) {
	files, err := filepath.Abs("testdata")
	require.NoError(t, err)
	t.Chdir(notebooks)
	datadriven.Walk(t, files, func(t *testing.T, path string) {
		f := newFixture(t)
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "run" {
				f.run(d.Input)
				return ""
			}
			var answers strings.Builder
			for line := range strings.SplitSeq(d.Input, "\n") {
				before, after, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), caret)
				switch d.Cmd {
				case "complete":
					c := f.Complete(before+after, len(before))
					fmt.Fprintln(&answers, strings.TrimSpace("["+before[c.Start:]+"] "+strings.Join(texts(c), " ")))
				case "inspect":
					text := f.Inspect(before+after, len(before), d.HasArg("detailed"))
					fmt.Fprintln(&answers, strings.TrimSpace("> "+strings.ReplaceAll(text, "\n\n", "\n")))
				default:
					status, indent := f.IsComplete(before)
					fmt.Fprintf(&answers, "%s %q\n", status, indent)
				}
			}
			return answers.String()
		})
	})
}

// TestTutorials types the Go of two tutorials again. After each dot, and the first letter that follows, the name that the
// author went on to write must be on offer.
func TestTutorials(t *testing.T) {
	t.Chdir(notebooks)
	for _, name := range []string{"01-why-not.ipynb", "07-what-if.ipynb"} {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		var notebook struct {
			Cells []struct {
				Type   string `json:"cell_type"`
				Source []string
			}
		}
		require.NoError(t, json.Unmarshal(data, &notebook))
		f, asked := newFixture(t), 0
		for _, c := range notebook.Cells {
			code := strings.Join(c.Source, "")
			if c.Type != "code" || len(f.split(code).Commands) > 0 {
				continue
			}
			for cursor := 1; cursor <= len(code); cursor++ {
				start, end := wordAt(code, cursor)
				if start == cursor-1 && strings.HasSuffix(strings.TrimSpace(code[:start]), ".") && literalAt(code, cursor).kind == 0 {
					asked++
					assert.Contains(t, texts(f.Complete(code[:cursor], cursor)), code[start:end], "%s", code[:cursor])
					assert.Contains(t, texts(f.Complete(code, cursor)), code[start:end], "in the whole of %s", code[:cursor])
					assert.Contains(t, f.Inspect(code, cursor, false), code[start:end], "inspecting %s", code[:cursor])
				}
			}
			_ = f.try(code) // a tutorial shows errors too
		}
		require.Greater(t, asked, 10)
	}
}

func TestAskingChangesNothing(t *testing.T) {
	t.Chdir(notebooks)
	f, calls := newFixture(t), 0
	cell.Define(f.session, "touch", func() string { calls++; return "user" })
	f.run("type T struct{ N int }\nfunc (T) String() string { return touch() }\nq := db.Read(`data/tweets.jsonl`)\n" +
		"func next() *engine.Frame { touch(); return q }\nrows := []any{T{1}}")
	out := filepath.Join(t.TempDir(), "out.csv")
	code := "import \"os\"\ntype U struct{ T }\nfunc (t T) Added() {}\nfresh := touch()\nq.Write(ctx, `" + out + "`)\n" +
		"q := next().With(fmt.Sprintf(\"%v\", rows[0]), \"1\").Select(touch(), \"é.x\")\n" +
		"for i, r := range rows { switch r.(type) { case U: db.From([]U{{}}).Where(`n > $1`, i).GroupBy(\"\").Agg(\"\") } }\n" +
		"whynot.Explain(ctx, db.SQL(\"WITH a AS (FROM q) SELECT a.x[1]. FROM a JOIN q ON (\", engine.Tables{\"q\": q}), whynot.Pattern(`{a: [{..b`))"
	before := f.session.Scope().Names()
	for cursor := range code {
		for _, text := range []string{code, code[:cursor]} {
			require.LessOrEqual(t, f.Complete(text, cursor).Start, cursor)
			f.Inspect(text, cursor, true)
		}
	}
	assert.Zero(t, calls)
	assert.NoFileExists(t, out)
	assert.True(t, slices.Equal(before, f.session.Scope().Names()))
	assert.Equal(t, []string{"N", "String"}, texts(f.Complete("T{}.", 4)))
}

func TestSlowSchemaIsNotWaitedFor(t *testing.T) {
	f, ready := newFixture(t), make(chan struct{})
	rows := (*lazy.Frame)(f.db.From([]engine.Row{{"late": 1}}))
	cell.Define(f.session, "q", (*engine.Frame)(lazy.New(nil, site.Mark{}, lazy.Call{
		Inputs: []*lazy.Frame{rows},
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			<-ready
			return step.Nodes[0], nil
		},
	})))
	const code = `q.Where("`
	f.patience = time.Millisecond
	for range 2 * maxPlanning {
		require.Empty(t, f.Complete(code, len(code)).Matches)
	}
	require.Contains(t, f.Inspect("q", 1, false), "still being read")
	close(ready)
	f.patience = time.Minute
	require.Equal(t, []string{"late"}, texts(f.Complete(code, len(code))))
}

func TestHugeCellsGetNoHelp(t *testing.T) {
	f := newFixture(t)
	for _, filler := range []string{strings.Repeat("(", maxDepth+1), strings.Repeat("\n", maxCode)} {
		code := filler + "fmt.Println"
		assert.Empty(t, f.Complete(code, len(code)).Matches)
		assert.Empty(t, f.Inspect(code, len(code), false))
	}
	code := strings.Repeat("(", maxDepth) + "fmt.Println"
	assert.NotEmpty(t, f.Complete(code, len(code)).Matches)
}
