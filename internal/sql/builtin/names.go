package builtin

// This file sorts DuckDB's functions and macros by what a call of one does.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// kind says what a call does. A macro has the greatest kind of those that it calls.
type kind uint8

const (
	unknown kind = iota
	scalar
	random
	aggregate
	barred // it acts on the session, or tells of it
)

// kindsByName overrides what DuckDB says of a function. It marks error as volatile only to keep it in its place, and does not mark
// all those that depend on the session or on the shape of the statement.
var kindsByName = map[string]kind{
	"random": random, "uuid": random, "uuidv4": random, "uuidv7": random, "gen_random_uuid": random,
	"error": scalar, "current_database": scalar, "current_schema": scalar, "current_schemas": scalar, "in_search_path": scalar,
	"current_setting": barred, "getvariable": barred, "json_serialize_plan": barred, "vector_type": barred, "alias": barred,
	"current_localtime": barred, "current_localtimestamp": barred,
}

// tellsOfSession finds in a macro a subquery, which reads DuckDB's own tables, or the clock.
var tellsOfSession = regexp.MustCompile(`\(SELECT |current_timestamp`)

var called = regexp.MustCompile(`(\w+)"?\(`)

// Macro is a function that DuckDB defines by an expression.
type Macro struct {
	Parameters []string
	Body       string
}

// entry is what is known of a name. Its macro has no body if the name is a function's, or that of several macros.
type entry struct {
	kind
	macro Macro
}

var entries = sync.OnceValues(func() (map[string]entry, error) {
	db, err := database()
	if err != nil {
		return nil, err
	}
	rows, err := db.Query(`SELECT DISTINCT lower(function_name), function_type, coalesce(stability, 'CONSISTENT'), coalesce(macro_definition, ''),
			if(function_type = 'macro', array_to_string(parameters, ' '), '')
		FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err tells what went wrong
	found, macros := map[string]entry{}, map[string]string{}
	for rows.Next() {
		var name, sort, stability, body, parameters string
		if err := rows.Scan(&name, &sort, &stability, &body, &parameters); err != nil {
			return nil, err
		}
		k := scalar
		switch {
		case kindsByName[name] != unknown:
			k = kindsByName[name]
		case stability != "CONSISTENT" || strings.HasPrefix(name, "__internal") || tellsOfSession.MatchString(body):
			k = barred
		case sort == "aggregate":
			k = aggregate
		}
		e := entry{kind: max(found[name].kind, k)}
		if found[name].kind == unknown {
			e.macro = Macro{strings.Fields(parameters), body}
		}
		if found[name] = e; body != "" {
			macros[name] += " " + body
		}
	}
	for changed := true; changed; {
		changed = false
		for name, body := range macros {
			for _, call := range called.FindAllStringSubmatch(body, -1) {
				if k := found[call[1]].kind; k > found[name].kind {
					found[name], changed = entry{k, found[name].macro}, true
				}
			}
		}
	}
	return found, rows.Err()
})

// MacroOf finds the one macro of a name in lower case.
func MacroOf(name string) (Macro, bool) {
	all, _ := entries() // Call reports the error
	return all[name].macro, all[name].macro.Body != ""
}

// IsAggregate reports whether a name in lower case is that of an aggregate, or of a macro that calls one.
func IsAggregate(name string) bool {
	all, _ := entries()
	return all[name].kind == aggregate
}

func opOf(name string) (plan.Op, error) {
	all, err := entries()
	switch k := all[name].kind; {
	case err != nil:
		return "", err
	case k == scalar || ducksql.IsForm(name):
		return plan.OpBuiltin, nil
	case k == random:
		return plan.OpRandom, nil
	case k == aggregate:
		return plan.OpBuiltinAggregate, nil
	case k == barred:
		return "", fmt.Errorf("the function %s is not supported, since it reads or changes the state of DuckDB's session", name)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return strings.HasPrefix(name, "__") })
	var familiar []string
	for _, f := range plan.Functions() {
		familiar = append(append(familiar, string(f.Name)), strings.Fields(f.Synonyms)...)
	}
	if near, ok := nearest.Name(name, append(familiar, names...)); ok {
		return "", fmt.Errorf("there is no function %s; did you mean %s?", name, near)
	}
	return "", fmt.Errorf("there is no function %s", name)
}
