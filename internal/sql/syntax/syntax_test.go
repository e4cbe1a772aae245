package syntax

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"
)

// TestGolden runs two commands, and writes their results anew with -rewrite.
//
// Tree prints every field of DuckDB's tree. If an upgrade adds one, planner or bind must honour it or refuse it.
// Spans prints the text that each part of a statement's expressions is given.
func TestGolden(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			if d.Cmd == "tree" {
				serialized, err := serialize(d.Input)
				require.NoError(t, err)
				decoder := json.NewDecoder(strings.NewReader(string(serialized)))
				decoder.UseNumber()
				var tree any
				require.NoError(t, decoder.Decode(&tree))
				printTree(&out, "", "", tree)
				return out.String()
			}
			text, err := Scan(d.Input, 0)
			require.NoError(t, err)
			q, err := text.Statement()
			require.NoError(t, err)
			for _, e := range q.Exprs() {
				printSpans(&out, "", text, e)
			}
			return out.String()
		})
	})
}

// printTree gives each object a line with its plain fields, and puts the others below it.
func printTree(out *strings.Builder, indent, name string, tree any) {
	if list, ok := tree.([]any); ok {
		for _, member := range list {
			printTree(out, indent, name, member)
		}
		return
	}
	object := tree.(map[string]any)
	var plain, nested []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value, _ := json.Marshal(object[key])
		if strings.Contains(string(value), `"query_location"`) {
			nested = append(nested, key)
		} else {
			plain = append(plain, key+"="+strings.NewReplacer(`"`, "", "18446744073709551615", "none").Replace(string(value)))
		}
	}
	fmt.Fprintln(out, indent+strings.TrimSpace(name+" "+strings.Join(plain, " ")))
	for _, key := range nested {
		printTree(out, indent+" ", key+":", object[key])
	}
}

func printSpans(out *strings.Builder, indent string, text *Text, e *Expr) {
	fmt.Fprintf(out, "%s«%s»\n", indent, text.Of(e.Span))
	for _, part := range e.Parts() {
		printSpans(out, indent+"  ", text, part)
	}
}
