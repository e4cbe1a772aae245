package check

// This file chooses which of the checker's errors apply to a cell, and adds advice to some.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

const maxErrors = 5

var mismatch = regexp.MustCompile(`type (\S+)\) as (\S+) value`)

func (c *Cell) explain(found []types.Error) error {
	var errs Errors
	for _, e := range found {
		// A message that starts with a tab continues the one before.
		if !c.tolerates(e) && !strings.HasPrefix(e.Msg, "\t") && len(errs) < maxErrors {
			errs = append(errs, Error{c.scope.Place(c.lastLink(e)), c.advise(e.Msg)})
		}
	}
	if errs == nil {
		return nil
	}
	return errs
}

// lastLink moves an error about the result of a chain of calls from the chain's start to its last call.
func (c *Cell) lastLink(e types.Error) token.Pos {
	pos := e.Pos
	for expr := range c.Info.Types {
		call, ok := expr.(*ast.CallExpr)
		if !ok || call.Pos() != e.Pos {
			continue
		}
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && strings.Contains(e.Msg, types.ExprString(call)+" (") {
			if _, chained := method.X.(*ast.CallExpr); chained {
				pos = max(pos, method.Sel.Pos())
			}
		}
	}
	return pos
}

// tolerates reports whether an error is about something that a cell may do.
func (c *Cell) tolerates(e types.Error) bool {
	if e.Soft && strings.Contains(e.Msg, "declared and not used") {
		return true
	}
	if strings.HasSuffix(e.Msg, "missing function body") || strings.HasSuffix(e.Msg, "must have a body") {
		return true // bodies are checked last
	}
	if c.Result == nil || !strings.HasSuffix(e.Msg, " is not used") {
		return false
	}
	return e.Pos == c.Result.Pos()
}

func (c *Cell) advise(message string) string {
	if name, ok := strings.CutPrefix(message, "undefined: "); ok {
		if c.scope.library.LacksGeneric(name) {
			return name + " is not available: cells cannot use generic code from compiled packages"
		}
		if path := library.ByName()[name]; path != "" {
			return fmt.Sprintf("%s; for the package, add import %q", message, path)
		}
	}
	if m := mismatch.FindStringSubmatch(message); m != nil && m[1] == m[2] {
		return message + "; the type has been declared again, so run the cells that use it again too"
	}
	return message
}
