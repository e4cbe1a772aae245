package slip

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
	"github.com/wherefore-kernel/wherefore/internal/why/symptom"
)

var (
	every = flag.Int("every", 35, "sweep one in so many of the planner's statements")
	from  = flag.Int("from", 0, "start the sweep at this statement")
	tpcds = flag.String("tpcds", "", "sweep the queries of TPC-DS, with its tables, in this folder")
)

// The rules see statements that were written to test the planner, with all its odd syntax. Each edit must apply.
func TestSweep(t *testing.T) {
	db, tables := testengine.Embedded(t), engine.Tables{}
	data, scripts := "../../sql/planner/testdata/*.jsonl", "../../sql/planner/testdata/*.sql"
	if *tpcds != "" {
		data, scripts = *tpcds+"/*.parquet", *tpcds+"/queries/*.sql"
	}
	paths, err := filepath.Glob(data)
	require.NoError(t, err)
	for _, path := range paths {
		tables[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = db.Read(path)
	}
	paths, err = filepath.Glob(scripts)
	require.NoError(t, err)
	var statements []string
	for _, path := range paths {
		script, err := os.ReadFile(path)
		require.NoError(t, err)
		if *tpcds != "" {
			statements = append(statements, string(script))
		} else {
			statements = append(statements, strings.Split(string(script), "\n")...)
		}
	}
	ctx, applied := lazy.Pin(t.Context()), 0
	profiles, others := profile.New(ctx, (*lazy.Session)(db)), map[*lazy.Frame]*outline.Other{}
	for i := *from; i < len(statements); i += *every {
		text := statements[i]
		frame := (*lazy.Frame)(db.SQL(text, tables))
		got, err := frame.Collect(ctx)
		if err != nil {
			continue // a comment, or a statement that is meant to fail
		}
		q, err := outline.New(ctx, frame, profiles)
		require.NoError(t, err)
		sources := lists.Map(plan.Refs(plan.Visible(q.Root.Columns())), q.Sources.Of)
		symptoms := []*symptom.Symptom{nil}
		for _, wanted := range unlike(got) {
			symptoms = append(symptoms, symptom.Compare(symptom.Of(got), symptom.Of(wanted), sources))
		}
		for k, s := range symptoms {
			assert.NotPanics(t, func() {
				c := &Case{Query: q, Symptom: s, Names: func(string) bool { return i%2 == 0 }, Others: others, Engine: small{ctx, frame.Session()}}
				for _, e := range c.Edits() {
					edits := []Edit{e}
					if e.More != nil && k == 1 && i%5 == 0 && *tpcds == "" && !strings.Contains(text, "range(") { // a range may be all but endless
						edits = e.More()
					}
					for _, e := range edits {
						if edited, err := frame.Edited(e.Patch.Edits()); err == nil && len(e.Patch) > 0 {
							applied++
							assert.GreaterOrEqual(t, strings.Count(edited.Call().Texts[0], "--"), strings.Count(text, "--"), "%s loses a comment of %s", e.Rule, text)
						}
					}
				}
			}, text)
		}
	}
	assert.Greater(t, applied, 100)
}

// unlike gives tables with fewer rows than a result, with fewer columns, and with a number in the place of its last column.
func unlike(got lazy.Table) []lazy.Table {
	last := len(got.Columns) - 1
	numbered := lazy.Table{Columns: append(got.Columns[:last:last], types.Field{Name: "other", Type: types.Int})}
	for i, row := range got.Rows {
		numbered.Rows = append(numbered.Rows, append(row[:last:last], int64(i)))
	}
	return []lazy.Table{
		{Columns: got.Columns, Rows: got.Rows[:len(got.Rows)/2]}, numbered,
		{Columns: got.Columns[min(1, last):], Rows: lists.Map(got.Rows, func(row []any) []any { return row[min(1, last):] })},
	}
}
