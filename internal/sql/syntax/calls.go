package syntax

// This file rewrites the calls that stand for others, so that all who walk a tree see what it reads.

import (
	"slices"
	"strings"
	"time"
)

// schemas are the places of DuckDB's own functions.
var schemas = []string{"main", "system", "pg_catalog"}

// expand gives a call the moment of its text, makes x.f(y) into f(x, y), and writes out the macros that hide an unnest.
func (t *Text) expand(e *Expr) {
	e.Now = time.Now()
	if e.Class != "FUNCTION" {
		return
	}
	if e.Schema != "" && !slices.Contains(schemas, strings.ToLower(e.Schema)) {
		receiver := &Expr{Class: "COLUMN_REF", Type: "COLUMN_REF", Location: e.Location, Names: []string{e.Schema}}
		if e.Catalog != "" {
			receiver.Names = []string{e.Catalog, e.Schema}
		}
		if at, ok := t.Locate(e.Location); ok && at+2*len(receiver.Names) < len(t.Tokens) {
			e.Location = uint64(t.prefix + t.Tokens[at+2*len(receiver.Names)].Span.Start)
		}
		e.Children, e.Schema, e.Catalog = append([]*Expr{receiver}, e.Children...), "", ""
	}
	call := func(name string, args ...*Expr) *Expr {
		return &Expr{Class: "FUNCTION", Type: "FUNCTION", Location: e.Location, Function: name, Children: args}
	}
	switch strings.ToLower(e.Function) {
	case "regexp_split_to_table":
		e.Function, e.Children = "unnest", []*Expr{call("string_split_regex", e.Children...)}
	case "generate_subscripts":
		one := &Expr{Class: "CONSTANT", Type: "VALUE_CONSTANT", Location: e.Location, Value: &Value{Type: LogicalType{ID: "INTEGER"}, Value: []byte("1")}}
		e.Function, e.Children = "unnest", []*Expr{call("generate_series", one, call("array_length", e.Children...))}
	}
}
