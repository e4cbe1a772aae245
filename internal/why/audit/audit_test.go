package audit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// folder returns a table for each file of a folder that has one of some extensions.
func folder(t *testing.T, db *engine.Session, dir string, extensions ...string) engine.Tables {
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	tables := engine.Tables{}
	for _, file := range files {
		if extension := filepath.Ext(file.Name()); slices.Contains(extensions, extension) {
			tables[strings.TrimSuffix(file.Name(), extension)] = db.Read(filepath.Join(dir, file.Name()))
		}
	}
	return tables
}

func shop(t *testing.T, db *engine.Session) engine.Tables {
	return folder(t, db, "testdata/shop", ".csv", ".jsonl")
}

// bug is a wrong query with the right one.
type bug struct{ Name, ID, DB, Wrong, Right, Finding string }

func bugs(t *testing.T, path string) (all []bug) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range bytes.Lines(text) {
		all = append(all, bug{})
		require.NoError(t, json.Unmarshal(line, &all[len(all)-1]))
	}
	return all
}

func audit(t *testing.T, q *engine.Frame) *why.Findings {
	t.Helper()
	found, err := why.Audit(t.Context(), q)
	require.NoError(t, err)
	return found
}

func kinds(found *why.Findings) []string {
	return lists.Map(found.List, func(f why.Finding) string { return f.Kind })
}

// rows gives a result as sorted lines.
func rows(t *testing.T, q *engine.Frame) []string {
	t.Helper()
	table, err := (*lazy.Frame)(q).Collect(t.Context())
	require.NoError(t, err)
	return slices.Sorted(slices.Values(lists.Map(table.Rows, func(row []any) string {
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = types.Show(value, table.Columns[i].Type)
		}
		return strings.Join(texts, " ")
	})))
}

// first gives the first few of some rows.
func first(rows []string) string {
	if len(rows) > 3 {
		rows = append(rows[:2], fmt.Sprint(len(rows)-2, " more"))
	}
	return strings.Join(rows, " | ")
}

// described gives each finding with its evidence and the text of its repairs.
func described(t *testing.T, found *why.Findings) string {
	var b strings.Builder
	for _, f := range found.List {
		fmt.Fprintf(&b, "%s at %s: %s\n", f.Kind, f.Operator.Kind, f.Message)
		fmt.Fprintf(&b, "  rows: %s\n", first(rows(t, f.Evidence)))
		for _, r := range f.Repairs {
			dir, _ := filepath.Abs("testdata/shop")
			source := strings.NewReplacer(dir+"/", "", ".\n\t", ".", "\n", " ", "\t", "").Replace(r.Source())
			fmt.Fprintf(&b, "  +%s -%s %s\n", r.Added, r.Removed, source)
		}
	}
	for _, note := range found.Notes {
		fmt.Fprintln(&b, "note:", note)
	}
	return b.String()
}

// TestKinds runs the cases of each kind. The command audit shows the findings, and quiet takes queries, each but the last ending in a
// semicolon, that must have none.
func TestKinds(t *testing.T) {
	db := testengine.Embedded(t)
	datadriven.Walk(t, "testdata/kinds", func(t *testing.T, path string) {
		t.Parallel()
		tables, cases := shop(t, db), 0
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "let" {
				tables[d.CmdArgs[0].Key] = texttest.Read(db, tables, d.Input)
				return ""
			}
			if cases++; testing.Short() && d.Cmd == "audit" && cases%10 != 1 {
				return d.Expected
			}
			if d.Cmd == "quiet" {
				for query := range strings.SplitSeq(d.Input, ";\n") {
					assert.Empty(t, described(t, audit(t, texttest.Read(db, tables, query))), query)
				}
				return ""
			}
			found := audit(t, texttest.Read(db, tables, d.Input))
			assert.Contains(t, kinds(found), filepath.Base(path), d.Input)
			return described(t, found)
		})
	})
}

func TestTheShopsBugsAreFoundAndRepaired(t *testing.T) {
	db := testengine.Embedded(t)
	tables := shop(t, db)
	for _, b := range bugs(t, "testdata/bugs.jsonl") {
		t.Run(b.Name, func(t *testing.T) {
			t.Parallel()
			right, found := db.SQL(b.Right, tables), audit(t, db.SQL(b.Wrong, tables))
			assert.Equal(t, "Nothing was found.", audit(t, right).String())
			if b.Finding == "" {
				assert.Equal(t, "Nothing was found.", found.String())
				return
			}
			require.Equal(t, []string{b.Finding}, kinds(found))
			require.NotEmpty(t, found.List[0].Repairs)
			assert.Equal(t, rows(t, right), rows(t, found.List[0].Repairs[0].Query))
		})
	}
}
