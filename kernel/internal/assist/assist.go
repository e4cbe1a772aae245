// Package assist completes and inspects code that has not been run.
//
// It never runs a cell's code and changes nothing. It learns a frame's columns by repeating the builder calls, which
// only record themselves, and planning the result.
//
// Read assist.go first, then complete.go and argument.go.
package assist

import (
	"context"
	"go/ast"
	"go/types"
	"reflect"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// A cell gets no help past these, since it would take seconds.
const (
	maxCode  = 64 << 10 // bytes
	maxDepth = 100      // of brackets around the cursor
)

func tooLarge(code string, cursor int) bool {
	if len(code) > maxCode {
		return true
	}
	depth := 0
	for _, pair := range []string{"()", "[]", "{}"} {
		depth += max(0, strings.Count(code[:cursor], pair[:1])-strings.Count(code[:cursor], pair[1:]))
	}
	return depth > maxDepth
}

// Assistant helps with the cells of one session. Use it only between cells, and from one goroutine.
type Assistant struct {
	session *cell.Session

	patience   time.Duration   // how long one request waits for schemas
	background context.Context // of plans, which outlive their requests
	stop       context.CancelFunc
	planning   chan struct{} // holds a token for each plan in progress
}

// New returns an assistant for a session.
func New(session *cell.Session) *Assistant {
	a := &Assistant{session: session, patience: time.Second, planning: make(chan struct{}, maxPlanning)}
	a.background, a.stop = context.WithCancel(context.Background())
	return a
}

// Close gives up the plans in progress.
func (a *Assistant) Close() { a.stop() }

// request is one question.
type request struct {
	*Assistant
	deadline time.Time
	draft    *check.Draft // nil outside Go
	known    map[ast.Expr]reflect.Value
}

func (a *Assistant) begin() *request {
	return &request{Assistant: a, deadline: time.Now().Add(a.patience), known: map[ast.Expr]reflect.Value{}}
}

func (a *Assistant) split(code string) command.Cell {
	return command.Split(code, a.session.Scope().Lookup)
}

// IsComplete tells a console whether to run some lines: "complete", "invalid", or "incomplete" with the next indent.
// A query ends with a semicolon or an empty line. A cell that is too large to look at is "unknown".
func (a *Assistant) IsComplete(code string) (status, indent string) {
	if len(code) > maxCode {
		return "unknown", ""
	}
	parts := a.split(code)
	for _, c := range parts.Commands {
		if c.Check() != nil {
			return "invalid", ""
		}
	}
	switch query := strings.TrimRight(parts.Last().Body.Text, " \t"); {
	case parts.Last().Name == command.SQL && !strings.HasSuffix(query, ";") && !strings.HasSuffix(query, "\n"):
		return "incomplete", ""
	case check.Parses(parts.Go):
		return "complete", ""
	case check.Continues(parts.Go):
		closers, _ := check.Unclosed(parts.Go)
		return "incomplete", strings.Repeat("\t", len(closers))
	}
	return "invalid", ""
}

// typeText writes a type as a cell would.
func (a *Assistant) typeText(t types.Type) string {
	return spelling.Replace(types.TypeString(t, a.qualifier))
}

// spelling gives the usual names of what reflection reports otherwise.
var spelling = strings.NewReplacer("interface{}", "any", "[]uint8", "[]byte")

func (a *Assistant) qualifier(pkg *types.Package) string {
	if pkg == a.session.Scope().Package() {
		return ""
	}
	return pkg.Name()
}
