package planner_test

// This file edits statements through DuckDB's own parser and printer, so that no code under test has a part in it.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// tree is a node of DuckDB's tree of a statement.
type tree = map[string]any

func (p pair) parse(t *testing.T, text string) (whole, query tree) {
	t.Helper()
	var serialized string
	require.NoError(t, p.bare.QueryRow("SELECT json_serialize_sql($1::VARCHAR)::VARCHAR", text).Scan(&serialized))
	decoder := json.NewDecoder(strings.NewReader(serialized))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&whole))
	require.Len(t, whole["statements"], 1, serialized)
	return whole, child(children(whole, "statements")[0], "node")
}

func (p pair) print(t *testing.T, whole tree) (text string) {
	t.Helper()
	serialized, err := json.Marshal(whole)
	require.NoError(t, err)
	require.NoError(t, p.bare.QueryRow("SELECT json_deserialize_sql($1::VARCHAR)", string(serialized)).Scan(&text))
	return text
}

func child(n tree, name string) tree {
	found, _ := n[name].(tree)
	return found
}

func children(n tree, name string) (found []tree) {
	members, _ := n[name].([]any)
	for _, member := range members {
		found = append(found, member.(tree))
	}
	return found
}

// walk visits each node and, where visit returns true, those inside it.
func walk(value any, visit func(tree) bool) {
	switch v := value.(type) {
	case tree:
		if v != nil && visit(v) {
			for _, member := range v {
				walk(member, visit)
			}
		}
	case []any:
		for _, member := range v {
			walk(member, visit)
		}
	}
}

func has(n tree, class string) (found bool) {
	walk(n, func(part tree) bool {
		found = found || part["class"] == class
		return !found
	})
	return found
}

func constant(kind string, value any) tree {
	return tree{"class": "CONSTANT", "type": "VALUE_CONSTANT", "value": tree{"type": tree{"id": kind}, "is_null": false, "value": value}}
}

func orderOf(query tree) tree {
	for _, modifier := range children(query, "modifiers") {
		if modifier["type"] == "ORDER_MODIFIER" {
			return modifier
		}
	}
	return nil
}

// settle adds each column in turn to every ORDER BY of a statement whose result has so many columns. SQL leaves the order of
// ties open, and this is the one that the manual promises, so the new statement has just one of the old one's right answers.
func (p pair) settle(t *testing.T, text string, columns int) string {
	whole, root := p.parse(t, text)
	add := func(query tree, columns int) {
		for i := 1; orderOf(query) != nil && i <= columns; i++ {
			key := tree{"type": "ASCENDING", "null_order": "NULLS LAST", "expression": constant("INTEGER", i)}
			orderOf(query)["orders"] = append(orderOf(query)["orders"].([]any), key)
		}
	}
	walk(root, func(n tree) bool {
		if items := children(n, "select_list"); !slices.ContainsFunc(items, func(item tree) bool { return item["class"] == "STAR" }) {
			add(n, len(items))
		}
		return true
	})
	add(root, columns)
	return p.print(t, whole)
}

// agreeOnText is agree for a statement that may leave ties open. It checks the order if the statement asks for one.
func (p pair) agreeOnText(t *testing.T, text string) {
	t.Helper()
	_, root := p.parse(t, text)
	names, _, err := p.bareRows(fmt.Sprintf("SELECT * FROM (%s\n) LIMIT 0", strings.TrimRight(text, "; \n")))
	require.NoError(t, err, text)
	p.agree(t, p.db.SQL(text, p.tables), p.settle(t, text, len(names)), orderOf(root) != nil)
}
