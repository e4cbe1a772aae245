package plan

// This file has DuckDB's table functions of JSON, each as the list of its rows.

import "github.com/wherefore-kernel/wherefore/internal/types"

// Each takes a document and a path in it.
const (
	OpJSONEach Op = "rows of json_each"
	OpJSONTree Op = "rows of json_tree"
)

var jsonRows = types.ListOf(types.StructOf(
	types.Field{Name: "key", Type: types.Text}, types.Field{Name: "value", Type: types.JSONText}, types.Field{Name: "type", Type: types.Text},
	types.Field{Name: "atom", Type: types.JSONText}, types.Field{Name: "id", Type: types.Int}, types.Field{Name: "parent", Type: types.Int},
	types.Field{Name: "fullkey", Type: types.Text}, types.Field{Name: "path", Type: types.Text},
))

func rowsOf(op Op, name string) Function {
	return Function{
		Name: op, takes: fixed(jsonRows, types.Text, types.Text), Is: Recast | Internal,
		DuckDB: `(SELECT list("#" ORDER BY "#".id) FROM ` + name + `(@1, @2) AS "#")`,
	}
}

var jsonRowFunctions = []Function{rowsOf(OpJSONEach, "json_each"), rowsOf(OpJSONTree, "json_tree")}

// ListsJSON reports whether the expression itself is one of these functions.
func ListsJSON(e *Expr) bool { return e.Op == OpJSONEach || e.Op == OpJSONTree }
