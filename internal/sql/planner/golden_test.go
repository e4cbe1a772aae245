package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// TestGolden runs two commands, and writes their results anew with -rewrite. Plan prints the operators of a statement
// with the text at each of their spans. Refuse takes one statement a line, and prints each with its error.
func TestGolden(t *testing.T) {
	p := small(t)
	datadriven.Walk(t, "testdata/golden", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "plan" {
				return describe(t, (*lazy.Frame)(p.db.SQL(d.Input, p.tables)))
			}
			var out strings.Builder
			for text := range strings.SplitSeq(d.Input, "\n") {
				_, err := p.db.SQL(text, p.tables).Collect(t.Context())
				require.Error(t, err, text)
				_, message, _ := strings.Cut(err.Error(), ": ") // this file's line
				fmt.Fprintf(&out, "%s\n  %s\n", text, message)
				if _, placed, ok := strings.Cut(message, " of its text "); ok && !strings.Contains(message, "at 1:1 ") && !strings.Contains(message, "syntax") {
					_, err = p.db.SQL(inUnion(text), p.tables).Collect(t.Context())
					assert.ErrorContains(t, err, placed, text)
				}
			}
			return out.String()
		})
	})
}

// inUnion puts a statement where DuckDB serialises a copy of its tree, which lacks some offsets.
func inUnion(text string) string {
	text = "(" + strings.TrimSuffix(text, ";") + "\n)"
	return text + " UNION ALL " + text
}

func TestSpansAreTheSameWithinAUnion(t *testing.T) {
	p := small(t)
	for _, text := range statementsOf(t, "agree") {
		if strings.Contains(text, "UNION ALL") {
			continue // the parser regroups a chain of them
		}
		alone := describe(t, (*lazy.Frame)(p.db.SQL(" "+text, p.tables)))
		within := describe(t, (*lazy.Frame)(p.db.SQL(inUnion(text), p.tables)))
		assert.Equal(t, alone, within[:min(len(alone), len(within))], text)
	}
}

func describe(t *testing.T, q *lazy.Frame) string {
	root, err := q.Plan(t.Context())
	require.NoError(t, err)
	at := func(span plan.Span) string {
		line, column := q.Place(span)
		return fmt.Sprintf("%d:%d «%s»", line, column, q.Call().Texts[0][span.Start:span.End])
	}
	details := map[plan.Origin][]string{}
	for node := range plan.Nodes(root) {
		if node.Origin().Call != q {
			continue
		}
		lines := []string{"at " + at(node.Origin().Span)}
		if join, ok := node.(*plan.Join); ok && join.Keyword.Known() {
			lines = append(lines, "keyword "+at(join.Keyword))
		}
		for _, e := range node.Exprs() {
			if e.Span.Known() {
				lines = append(lines, map[bool]string{false: "expr ", true: "naming "}[e.Naming]+at(e.Span))
			}
		}
		if aggregate, ok := node.(*plan.Aggregate); ok {
			for _, key := range aggregate.Keys {
				for _, echo := range key.Echoes {
					lines = append(lines, "echo "+at(echo.Span))
				}
			}
		}
		details[node.Origin()] = lines
	}
	graph := plan.NewGraph(root)
	var out strings.Builder
	for i, line := range strings.Split(graph.String(), "\n") {
		out.WriteString(line + "\n")
		for _, detail := range details[graph.Operators()[i].Origin] {
			out.WriteString("     " + detail + "\n")
		}
	}
	return out.String()
}
