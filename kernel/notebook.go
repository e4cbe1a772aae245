package kernel

// This file runs a cell for a client, and sends it the cell's output in order.

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"io"
	"sync"
	"sync/atomic"

	_ "github.com/wherefore-kernel/wherefore/display" // sets sink.Renderer
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/internal/wording"
	"github.com/wherefore-kernel/wherefore/kernel/internal/assist"
	"github.com/wherefore-kernel/wherefore/kernel/internal/capture"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

// maxCellSize is the most bytes in a cell.
const maxCellSize = 1 << 20

// notebook is the state of a running kernel. It is the display's sink.
type notebook struct {
	db         *engine.Session // the one that the kernel opened, whatever cells have since called db
	session    *cell.Session
	views      *views
	assistant  *assist.Assistant
	setContext func(context.Context)
	streams    *capture.Streams
	// latest is the running cell or else the last one, which gets what goroutines print between cells.
	latest atomic.Pointer[execution]

	asking atomic.Bool // a question's command is running

	lending sync.Mutex
	lent    map[string]any // the variables that the code of repairs needs, until they are declared

	watching sync.Mutex
	watchers []func(ending bool) (done bool)
}

type execution struct {
	ctx context.Context
	out *jupyter.Output
}

// reset gives the notebook a session in which no cell has run.
func (n *notebook) reset() error {
	session, err := cell.NewSession()
	if err != nil {
		return err
	}
	if n.session != nil {
		n.review(true)
		n.close()
	}
	session.SetInput(n.askInput)
	n.views, n.lent = newViews(), map[string]any{}
	session.Watch(n.views.statement)
	cell.BeforeUse[*engine.Frame](session, n.views.beforeUse)
	cell.Define(session, "db", n.db)
	n.session, n.assistant, n.setContext = session, assist.New(session), cell.Declare[context.Context](session, "ctx")
	return nil
}

// close ends what runs in the background.
func (n *notebook) close() {
	n.session.Close()
	n.assistant.Close()
}

func (n *notebook) execute(interrupt context.Context, c jupyter.Cell, out *jupyter.Output) *jupyter.Failure {
	if len(c.Code) > maxCellSize {
		return failure(&cell.Error{Name: "CompileError", Message: fmt.Sprintf("the cell has %d bytes, and the limit is %d; "+
			"keep data in a file", len(c.Code), maxCellSize)})
	}
	// The session ends ctx only once it has stopped the cell, which could otherwise wake from <-ctx.Done() and go on.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	ctx, stop := watchProgress(ctx, out)
	defer stop()
	n.latest.Store(&execution{ctx, out})
	n.declareLent() // for what a goroutine or a widget has shown
	defer n.declareLent()
	defer n.review(false)
	defer n.streams.Flush()
	show := func(values []any) error { return n.showResult(ctx, values, out) }
	r := &run{notebook: n, interrupt: interrupt, ctx: ctx, out: out}
	r.cell = cell.Cell{Written: c.Code, Count: c.Count, Show: show, Cancel: cancel}
	return failure(r.all())
}

func failure(err *cell.Error) *jupyter.Failure {
	if err == nil {
		return nil
	}
	lines := lists.Map(append([]string{err.Message}, err.Detail...), wording.WithoutPasswords) // they quote the cell
	return &jupyter.Failure{Name: err.Name, Message: lines[0], Traceback: lines}
}

// evaluate returns the value of one of a request's user expressions.
func (n *notebook) evaluate(interrupt context.Context, expression string) (jupyter.Display, *jupyter.Failure) {
	if _, err := parser.ParseExpr(expression); err != nil {
		return jupyter.Display{}, failure(&cell.Error{Name: "CompileError", Message: "not an expression: " + err.Error()})
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	defer n.streams.Flush()
	n.setContext(ctx)
	shown := make(chan jupyter.Display, 1)
	err := n.session.Run(interrupt, cell.Cell{Code: expression, Cancel: cancel, Show: func(values []any) error {
		value := values[0]
		if len(values) > 1 {
			value = values
		}
		d, err := render(ctx, value)
		shown <- d
		return err
	}})
	if err != nil || len(shown) == 0 {
		return jupyter.Display{}, failure(err)
	}
	return <-shown, nil
}

// showResult shows the values of a trailing expression. A cell has one result, so any before the last are displays.
func (n *notebook) showResult(ctx context.Context, values []any, out *jupyter.Output) error {
	for i, value := range values {
		shown, err := render(ctx, value)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		n.streams.Flush()
		switch {
		case len(shown.Data) == 0:
		case i < len(values)-1:
			out.Display(shown)
		default:
			out.Result(shown)
		}
	}
	return nil
}

func render(ctx context.Context, value any) (jupyter.Display, error) {
	shown, err := sink.Renderer(ctx, value)
	return jupyter.Display(shown), err
}

func (n *notebook) stream(name, text string) {
	if e := n.latest.Load(); e != nil {
		e.out.Stream(name, text)
	}
}

// askInput asks the client for a line. As in a terminal, Ctrl-D ends the input.
func (n *notebook) askInput() (string, error) {
	line, err := n.flushed().Input(n.Context())
	switch {
	case errors.Is(err, jupyter.ErrNoInput):
		return "", errors.New("the cell reads standard input, but this client cannot give any")
	case line == "\x04" || line == "^D":
		return "", io.EOF
	}
	return line, err
}

func (n *notebook) complete(code string, cursor int) jupyter.Completion {
	found := n.assistant.Complete(code, cursor)
	c := jupyter.Completion{Start: found.Start, End: cursor}
	for _, m := range found.Matches {
		c.Matches = append(c.Matches, jupyter.Match(m))
	}
	return c
}

func (n *notebook) inspect(code string, cursor int, detailed bool) map[string]string {
	if text := n.assistant.Inspect(code, cursor, detailed); text != "" {
		return map[string]string{"text/plain": text}
	}
	return nil
}

func (n *notebook) isComplete(code string) (status, indent string) {
	return n.assistant.IsComplete(code)
}
