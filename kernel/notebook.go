package kernel

// This file runs a cell for a client, and sends it the cell's output in order.

import (
	"context"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/internal/sink"
	"github.com/wherefore-kernel/wherefore/kernel/internal/capture"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

// notebook is the state of a running kernel. It is the display's sink.
type notebook struct {
	session    *cell.Session
	setContext func(context.Context)
	streams    *capture.Streams
	// latest is the running cell or else the last one, which gets what goroutines print between cells.
	latest atomic.Pointer[execution]
}

type execution struct {
	ctx context.Context
	out *jupyter.Output
}

func (n *notebook) execute(interrupt context.Context, c jupyter.Cell, out *jupyter.Output) *jupyter.Failure {
	// The session ends ctx only once it has stopped the cell, which could otherwise wake from <-ctx.Done() and go on.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	ctx, stop := watchProgress(ctx, out)
	defer stop()
	n.latest.Store(&execution{ctx, out})
	n.setContext(ctx)
	show := func(values []any) error { return n.showResult(ctx, values, out) }
	err := n.session.Run(interrupt, cell.Cell{Code: c.Code, Count: c.Count, Show: show, Cancel: cancel})
	n.streams.Flush()
	if err == nil {
		return nil
	}
	return &jupyter.Failure{Name: err.Name, Message: err.Message, Traceback: append([]string{err.Message}, err.Detail...)}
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
	if sink.Renderer != nil {
		shown, err := sink.Renderer(ctx, value)
		return jupyter.Display(shown), err
	}
	data, err := display.Render(ctx, value)
	return jupyter.Display{Data: data}, err
}

func (n *notebook) stream(name, text string) {
	if e := n.latest.Load(); e != nil {
		e.out.Stream(name, text)
	}
}
