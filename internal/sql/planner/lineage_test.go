package planner_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
)

// firstRowPattern describes a result's first row by its integers and texts. It is nil if the result is empty.
func firstRowPattern(t *testing.T, q *engine.Frame) *whynot.Tree {
	first, _, err := (*lazy.Frame)(q).Preview(t.Context(), 1)
	if require.NoError(t, err); len(first.Rows) == 0 {
		return nil
	}
	var edges []string
	var args []any
	for i, c := range first.Columns {
		if c.Type.Kind == types.KindInt || c.Type.Kind == types.KindText && c.Type.Native == "" {
			args = append(args, first.Rows[0][i])
			edges = append(edges, fmt.Sprintf("%q: $%d", c.Name, len(args)))
		}
	}
	return whynot.Pattern("{"+strings.Join(edges, ", ")+"}", args...)
}

// traceFirstRow checks that Trace finds as many rows as match, and that Source has the rows that it counts. If the query is monotone,
// or sufficient is set, it must give the matching rows from their lineage alone.
func (p pair) traceFirstRow(t *testing.T, text string, sufficient bool) {
	ctx, q := t.Context(), p.db.SQL(text, p.tables)
	rows := firstRowPattern(t, q)
	l, err := why.Trace(ctx, q, rows)
	if err != nil && strings.Contains(err.Error(), "gives other values on each run") || !assert.NoError(t, err, text) || rows == nil {
		return
	}
	matches, err := whynot.Matches(q, rows).Count(ctx)
	require.NoError(t, err, text)
	found := lineage.Of(l)
	assert.Equal(t, matches, found.Matches, text)
	assert.NotContains(t, l.String(), "cannot be shown", text)

	narrowed := engine.Tables{}
	for _, table := range found.Tables {
		if table.Untraced {
			return
		}
		n, err := l.Source(table.Name).Count(ctx)
		if assert.NoError(t, err, text); p.tables[table.Name] != nil {
			narrowed[table.Name] = l.Source(table.Name).Drop("times")
		}
		assert.Equal(t, table.Count, n, text)
	}
	root, err := (*lazy.Frame)(q).Plan(ctx)
	require.NoError(t, err)
	if len(narrowed) == len(found.Tables) && (sufficient || plan.Every(root, func(p plan.Properties) bool { return p.Monotone })) {
		for name, table := range p.tables {
			if narrowed[name] == nil {
				narrowed[name] = table
			}
		}
		again, err := whynot.Matches(p.db.SQL(text, narrowed), rows).Count(ctx)
		if assert.NoError(t, err, text) {
			assert.GreaterOrEqual(t, again, matches, "%s\n%s", text, l)
		}
	}
}

var everyTrace = flag.Bool("every-trace", false, "trace a row of every query, and not of a sample")

// traceSample lists the queries of a set that are traced, from 1.
func traceSample(all int) []int {
	if *everyTrace {
		return spread(all, all)
	}
	return spread(all, testengine.Cases((all+7)/8))
}

func TestTraceOfEveryForm(t *testing.T) {
	for _, name := range []string{"agree", "aggregates", "pivots", "rollups", "subqueries", "tables", "windows"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, texts := small(t), statementsOf(t, name)
			for _, n := range traceSample(len(texts)) {
				if _, err := p.db.SQL(texts[n-1], p.tables).Collect(t.Context()); err == nil {
					p.traceFirstRow(t, texts[n-1], false)
				}
			}
		})
	}
}

// A group that has all its rows has its value again. That is not enough where a row needs others to be absent, as in Q21 and Q22.
func TestTraceOfTPCH(t *testing.T) {
	p := benchmarkTables(t, tpch.Slice(t))
	for _, n := range traceSample(tpch.Queries) {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) {
			if p.traceFirstRow(t, tpch.Query(n), n < 21); slices.Contains(tpch.Nested, n) {
				p.traceFirstRow(t, tpch.NestedQuery(n), false)
			}
		})
	}
}

func TestTraceOfTPCDS(t *testing.T) {
	p := tpcds(t)
	for _, n := range traceSample(tpcdsQueries) {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) {
			loose, _ := p.loosened(t, tpcdsQuery(t, n))
			p.traceFirstRow(t, loose, true)
		})
	}
}

func TestTraceOfTextToSQLQueries(t *testing.T) {
	dir := publicdata.Path(t, "real-bugs")
	for name, queries := range queriesWithBugs(t, filepath.Join(dir, "cases.jsonl"), 291) {
		t.Run(name, func(t *testing.T) {
			p := folder(t, filepath.Join(dir, "db", name, "*.parquet"))
			for _, n := range traceSample(len(queries)) {
				// A row of a table that a union reads twice also makes a part of another group, which may then win a LIMIT.
				p.traceFirstRow(t, queries[n-1], !strings.Contains(queries[n-1], "UNION ALL"))
			}
		})
	}
}
