package bind

// This file writes out DuckDB's macros over aggregates, so that the aggregates in them get an order and a filter like any other.

import (
	"encoding/json"

	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// expandMacro returns what a call stands for, or nil if it is none of those macros.
func expandMacro(name string, args []*syntax.Expr) *syntax.Expr {
	switch {
	case (name == "geomean" || name == "geometric_mean") && len(args) == 1:
		return callOf("exp", callOf("avg", callOf("ln", args[0])))
	case (name == "wavg" || name == "weighted_avg") && len(args) == 2:
		zero := &syntax.Expr{Class: "CONSTANT", Value: &syntax.Value{Type: syntax.LogicalType{ID: "INTEGER"}, Value: []byte("0")}}
		return callOf("/", callOf("sum", callOf("*", args...)), callOf("sum", unlessNull(args[0], args[1], zero)))
	case name == "json_group_array" && len(args) == 1:
		return joinedJSON("[", asJSON(args[0]), "]")
	case name == "json_group_object" && len(args) == 2:
		text := callOf("concat", args[0])
		failure := callOf("json", callOf("concat", textOf("a key of json_group_object is NULL"), text)) // which is no JSON
		key := unlessNull(args[0], callOf("to_json", text), failure)
		return joinedJSON("{", callOf("concat", key, textOf(":"), asJSON(args[1])), "}")
	default:
		return nil
	}
}

func asJSON(value *syntax.Expr) *syntax.Expr {
	return unlessNull(value, callOf("to_json", value), textOf("null"))
}

func joinedJSON(opening string, member *syntax.Expr, closing string) *syntax.Expr {
	return callOf("json", callOf("||", callOf("||", textOf(opening), callOf("string_agg", member)), textOf(closing)))
}

func unlessNull(tested, then, otherwise *syntax.Expr) *syntax.Expr {
	test := &syntax.Expr{Class: "OPERATOR", Type: "OPERATOR_IS_NOT_NULL", Children: []*syntax.Expr{tested}}
	return &syntax.Expr{Class: "CASE", Type: "CASE_EXPR", Children: []*syntax.Expr{test, then, otherwise}}
}

func callOf(name string, args ...*syntax.Expr) *syntax.Expr {
	return &syntax.Expr{Class: "FUNCTION", Type: "FUNCTION", Function: name, Children: args}
}

func textOf(text string) *syntax.Expr {
	quoted, _ := json.Marshal(text) // any text can be marshalled
	return &syntax.Expr{Class: "CONSTANT", Value: &syntax.Value{Type: syntax.LogicalType{ID: "VARCHAR"}, Value: quoted}}
}
