// Package lazy is what lies behind engine.Session and engine.Frame: a record of the user's builder calls, from which a
// plan is made anew for each action.
//
// Read lazy.go first, then planning.go. The public types are defined from the ones here, so a conversion reaches the inside of a frame:
// (*lazy.Frame)(q).Plan(ctx). A repair is an edit of the recorded text (edit.go), so the source that is printed
// (code.go) is by construction the query that ran.
package lazy

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Call records one call of a builder.
type Call struct {
	Name   string
	Inputs []*Frame     // the receiver comes first
	Texts  []string     // the string arguments, which spans refer to
	Args   []*plan.Expr // the values of $1, $2 and so on
	Err    error        // a mistake that was plain at the call
	// Build makes the call's nodes above those of its inputs. It reads the call from the step, since it may be edited.
	Build func(ctx context.Context, step *Step) (plan.Node, error)
	// Code, if set, writes the call as Go, given the Go of its inputs. By default it is a method of the first input.
	Code func(call Call, inputs []string) string
	// StandIn, if it has a name, is what Code is given in place of the inputs.
	StandIn StandIn
	// Tables has the frames that SQL text may name. Reread then gives the call again, with the inputs that its edited text reads.
	Tables map[string]*Frame
	Reread func(Call) Call
	// Model is set if the text of a call of SQL was compiled from a file.
	Model *Model

	wrap func(plan.Node) plan.Node // see WithSources
}

// WithArgs returns the call with its arguments, which are copied so that the frame never changes.
func (c Call) WithArgs(args []any) Call {
	for i, arg := range args {
		value, t, err := govalue.Of(arg)
		if err != nil {
			c.Err = fmt.Errorf("$%d: %w", i+1, err)
			return c
		}
		c.Args = append(c.Args, plan.Constant(value, t))
	}
	return c
}

type mark = site.Mark

// Frame is a builder call and all those that lead to it.
type Frame struct {
	mark
	session *Session
	call    Call
	depth   int // the most calls that lie above each other in it
}

// New records a call. The session may be nil if the call has inputs.
func New(session *Session, at site.Mark, call Call) *Frame {
	f := &Frame{mark: at, session: session, call: call, depth: 1}
	for _, input := range call.Inputs {
		switch {
		case input == nil:
			f.call.Inputs, f.call.Err = nil, errNoFrame
			return f
		case f.session == nil:
			f.session = input.session
		case input.session != nil && input.session != f.session:
			f.call.Err = errors.New("the frames belong to different sessions; read both with the same one")
		}
		f.depth = max(f.depth, input.depth+1)
	}
	return f
}

var errNoFrame = errors.New("the frame is nil; a frame starts with Read, From or SQL")

// Session returns the frame's session.
func (f *Frame) Session() *Session { return f.session }

// Call returns the frame's last call.
func (f *Frame) Call() Call { return f.call }

// Step is a call while it is planned.
type Step struct {
	Call
	Session  *Session
	Nodes    []plan.Node // the plans of the inputs
	frame    *Frame
	moment   time.Time
	planning *planning
}

// Origin returns the origin of an operator that this call makes.
func (s *Step) Origin(kind, text string) plan.Origin {
	s.planning.room--
	origin := plan.Origin{Kind: kind, Text: text, Position: s.frame.PositionOf(plan.Span{}), Call: s.frame}
	if kind != s.Name && strings.Contains(s.Name, kind) {
		origin.Label = s.Name
	}
	return origin
}

// Source takes a table that the text of the call reads by itself, such as a file, and returns the plan to read it by.
func (s *Step) Source(scan *plan.Scan) plan.Node {
	if s.wrap == nil {
		return scan
	}
	return s.wrap(scan)
}

// Scan splits the i-th text into tokens. It fails if the call has arguments and the text leaves one of them unused.
func (s *Step) Scan(i int) (*syntax.Text, error) {
	text, err := syntax.Scan(s.Texts[i], i)
	if err != nil {
		return nil, err
	}
	text.Now = s.moment
	used := map[string]bool{}
	for _, token := range text.Tokens {
		if token.Kind == syntax.Parameter {
			used[text.Of(token.Span)] = true
		}
	}
	for n := range s.Args {
		if name := "$" + strconv.Itoa(n+1); !used[name] {
			return nil, syntax.Errorf(text.Span(0, len(text.Source)), "argument %d is never used; write %s where it belongs", n+1, name)
		}
	}
	return text, nil
}

// Parse reads the i-th text as one expression.
func (s *Step) Parse(i int) (*syntax.Expr, error) {
	text, err := s.Scan(i)
	if err != nil {
		return nil, err
	}
	return text.Expression()
}
