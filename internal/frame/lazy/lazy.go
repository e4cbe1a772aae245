// Package lazy is what lies behind engine.Session and engine.Frame: a record of the user's builder calls, from which a
// plan is made anew for each action.
//
// Read lazy.go first. The public types are defined from the ones here, so a conversion reaches the inside of a frame:
// (*lazy.Frame)(q).Plan(ctx). A repair is an edit of the recorded text (edit.go), so the source that is printed
// (code.go) is by construction the query that ran.
package lazy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// The most operators in one query, and on the way from one of its sources to its result. A frame that is used twice counts twice.
const (
	MaxOperators = 5000
	MaxDepth     = 500
)

// The refusals of a query past those.
var (
	ErrTooLarge = fmt.Errorf("the query has more than %d operators; Write a part of it to a file and Read that", MaxOperators)
	ErrTooDeep  = fmt.Errorf("the query has more than %d operators in a row; Write a part of it to a file and Read that", MaxDepth)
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
	size    int
}

// New records a call. The session may be nil if the call has inputs.
func New(session *Session, at site.Mark, call Call) *Frame {
	f := &Frame{mark: at, session: session, call: call, size: 1}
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
		f.size = min(f.size+input.size, MaxOperators+1)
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
	Session *Session
	Nodes   []plan.Node // the plans of the inputs
	frame   *Frame
	moment  time.Time
}

// Origin returns the origin of an operator that this call makes.
func (s *Step) Origin(kind, text string) plan.Origin {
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

// Plan builds the frame's plan from the sources as they are now. Each use of a frame gets columns of its own. The result's
// columns all have different names.
func (f *Frame) Plan(ctx context.Context) (plan.Node, error) {
	root, err := f.PlanAsInput(ctx)
	if err != nil {
		return nil, err
	}
	return f.reading(ctx, plan.Uniquely(root))
}

// PlanAsInput is Plan with the columns that the next builder sees, of which some may have one name.
func (f *Frame) PlanAsInput(ctx context.Context) (plan.Node, error) {
	if f == nil || f.size == 0 {
		return nil, errNoFrame
	}
	if f.size > MaxOperators {
		return nil, f.Wrap(ErrTooLarge)
	}
	ctx, end := Begin(ctx)
	defer end()
	root, err := f.build(ctx)
	if err != nil {
		return nil, err
	}
	switch operators, depth := measure(root); {
	case operators > MaxOperators:
		return nil, f.Wrap(ErrTooLarge)
	case depth > MaxDepth:
		return nil, f.Wrap(ErrTooDeep)
	}
	return root, nil
}

// measure counts a plan's operators, and those on its longest way.
func measure(node plan.Node) (operators, depth int) {
	for _, input := range node.Inputs() {
		more, below := measure(input)
		operators, depth = operators+more, max(depth, below)
	}
	if origin := node.Origin(); origin.Known() && (len(node.Inputs()) == 0 || node.Inputs()[0].Origin() != origin) {
		return operators + 1, depth + 1
	}
	return operators, depth
}

func (f *Frame) build(ctx context.Context) (plan.Node, error) {
	if f.size == 0 {
		return nil, errNoFrame
	}
	inputs, err := lists.TryMap(f.call.Inputs, func(input *Frame) (plan.Node, error) { return input.build(ctx) })
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f.call.Err != nil:
		return nil, f.blame(f.call.Err)
	case f.session == nil || f.session.backend == nil:
		return nil, f.blame(errors.New("the session is not open; get one from engine.Open"))
	}
	step := &Step{Call: f.call, Session: f.session, Nodes: inputs, frame: f, moment: momentOf(ctx)}
	node, err := f.call.Build(ctx, step)
	if err != nil {
		return nil, f.blame(err)
	}
	step.Planned(ctx, Part{Columns: slices.Concat(lists.Map(inputs, plan.Node.Columns)...), Gives: [][]plan.Column{node.Columns()}})
	return node, nil
}
