package slip

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

// Each command of a file in testdata names a rule, and has a wrong query and the right one. With mend, the output is the likeliest of
// the rule's edits that gives the right rows. With quiet, the rule must offer nothing.
func TestRules(t *testing.T) {
	db, tables := testengine.Embedded(t), engine.Tables{}
	paths, err := filepath.Glob("../audit/testdata/shop/*.csv")
	require.NoError(t, err)
	for _, path := range paths {
		tables[strings.TrimSuffix(filepath.Base(path), ".csv")] = db.Read(path)
	}
	ctx, mends := lazy.Pin(t.Context()), map[string]bool{}
	data := profile.New(ctx, (*lazy.Session)(db))
	rowsOf := func(q *lazy.Frame) (*symptom.Rows, error) {
		table, err := q.Collect(ctx)
		return symptom.Of(table), err
	}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			rule := strings.Join(lists.Map(d.CmdArgs, func(arg datadriven.CmdArg) string { return arg.Key }), " ")
			texts := strings.Split(d.Input, "\n==\n")
			wrong := (*lazy.Frame)(db.SQL(texts[0], tables))
			got, err := rowsOf(wrong)
			require.NoError(t, err)
			wanted, err := rowsOf((*lazy.Frame)(db.SQL(texts[1], tables)))
			require.NoError(t, err)
			require.NotEqual(t, wanted.Print(), got.Print(), "the wrong query gives the right rows")
			for i := range wanted.Columns {
				wanted.Columns[i].Name = fmt.Sprint("c", i)
			}
			q, err := outline.New(ctx, wrong, data)
			require.NoError(t, err)
			c := &Case{
				Query: q, Symptom: symptom.Compare(got, wanted, lists.Map(plan.Refs(plan.Visible(q.Root.Columns())), q.Sources.Of)),
				Names: func(string) bool { return false }, Others: map[*lazy.Frame]*outline.Other{},
				Engine: small{ctx, wrong.Session()},
			}
			if c.Staged = rule == "guessed condition"; c.Staged {
				c.Read = plan.Set{}
			}
			edits := editsOf(c, rule)
			if d.Cmd == "quiet" {
				return fmt.Sprintln(len(edits), "edits")
			}
			for _, e := range edits {
				edited, err := wrong.Edited(e.Patch.Edits())
				require.NoError(t, err)
				if rows, err := rowsOf(edited); err == nil && rows.Print() == wanted.Print() {
					mends[rule] = true
					return edited.Call().Texts[0] + "\n"
				}
			}
			t.Errorf("%s: none of %d edits gives the right rows", d.Pos, len(edits))
			return ""
		})
	})
	for _, r := range rules {
		assert.True(t, mends[r.name] || r.name == "explode type", "no case is mended by %q", r.name) // package why tests the builders
	}
}

type small struct {
	ctx     context.Context
	session *lazy.Session
}

func (small) Small() bool                                      { return true }
func (small) InFocus(rows plan.Node, _ []*plan.Expr) plan.Node { return rows }
func (s small) Fetch(root plan.Node) [][]any                   { return compose.Must(s.session.Fetch(s.ctx, root)) }

func editsOf(c *Case, rule string) (edits []Edit) {
	for _, e := range c.Edits() {
		if e.Rule == rule && e.More != nil {
			edits = append(edits, e.More()...)
		} else if e.Rule == rule {
			edits = append(edits, e)
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return int(100 * (a.Cost - b.Cost)) })
	return edits
}
