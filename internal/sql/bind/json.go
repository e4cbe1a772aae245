package bind

// This file finds the uses of ->> that the catalogue covers: those that follow one constant path of plain keys and indexes.

import (
	"regexp"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

var (
	plainKey  = regexp.MustCompile(`^\w[\w -]*$`)
	plainPath = regexp.MustCompile(`^\$(\.\w+|\."\w[\w -]*"|\[\d{1,9}\])*$`)
)

// steps gives a plain path without its $.
func steps(path *plan.Expr) (string, bool) {
	switch v := path.Value.(type) {
	case int64:
		return "[" + strconv.FormatInt(v, 10) + "]", path.Op == plan.OpLiteral && v >= 0 && v < 1e9
	case string:
		if plainKey.MatchString(v) {
			return `."` + v + `"`, true
		}
		if plainPath.MatchString(v) {
			return v[1:], true
		}
	}
	return "", false
}

// jsonText binds j->>'b', and makes one path of j->'a'->>'b'.
func jsonText(document, path *plan.Expr) (*plan.Expr, error) {
	rest, ok := steps(path)
	if !ok {
		return nil, errUncatalogued
	}
	for plan.IsBuiltin(document) && document.Name == "json_extract" {
		before, ok := steps(document.Args[1])
		if !ok {
			break
		}
		document, rest = document.Args[0], before+rest
	}
	if call, err := plan.Call("json_extract_string", document, plan.Text("$"+rest)); err == nil && !document.Type.Spelt() {
		return call, nil
	}
	return nil, errUncatalogued
}
