package syntax

// This file rewrites the calls that stand for others, so that all who walk a tree see what it reads.

import (
	"slices"
	"strconv"
	"strings"
)

// schemas are the places of DuckDB's own functions.
var schemas = []string{"main", "system", "pg_catalog"}

// expand gives a call the moment of its text, makes x.f(y) into f(x, y), and writes out the macros that hide an unnest.
func (t *Text) expand(e *Expr) {
	e.Now = t.Now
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
		one := integer(1)
		one.Location = e.Location
		length := call("array_length", e.Children...)
		if len(e.Children) == 2 && e.Children[1].Class == "CONSTANT" && string(e.Children[1].Value.Value) == "1" {
			length.Children = e.Children[:1] // the first dimension is the list itself
		}
		e.Function, e.Children = "unnest", []*Expr{call("generate_series", one, length)}
	}
}

// Ordinal makes #n into n, which means the same as a whole key of ORDER BY. It leaves any other expression.
func (e *Expr) Ordinal() *Expr {
	if e.Class != "POSITIONAL_REFERENCE" {
		return e
	}
	n := integer(e.Index)
	n.Span = e.Span
	return n
}

func integer(n int) *Expr {
	return &Expr{Class: "CONSTANT", Type: "VALUE_CONSTANT", Value: &Value{Type: LogicalType{ID: "INTEGER"}, Value: []byte(strconv.Itoa(n))}}
}
