package kernel

// This file makes a notebook the sink of the display package.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

var _ sink.Notebook = (*notebook)(nil)

func (n *notebook) Context() context.Context         { return n.latest.Load().ctx }
func (n *notebook) Fail(err error)                   { cell.Fail(err) }
func (n *notebook) Display(bundle map[string]string) { n.Show(sink.Output{Data: bundle}) }
func (n *notebook) Show(o sink.Output)               { n.flushed().Display(jupyter.Display(o)) }
func (n *notebook) Update(o sink.Output)             { n.flushed().Update(jupyter.Display(o)) }

func (n *notebook) OpenComm(o sink.Opening, h sink.Handler) (sink.Comm, error) {
	comm, err := n.flushed().OpenComm(jupyter.Opening(o), n.receiver(h))
	if err != nil {
		return nil, err
	}
	return comm, nil
}

func (n *notebook) Watch(review func(ending bool) (done bool)) {
	n.watching.Lock()
	defer n.watching.Unlock()
	n.watchers = append(n.watchers, review)
}

func (n *notebook) review(ending bool) {
	n.watching.Lock()
	defer n.watching.Unlock()
	n.watchers = slices.DeleteFunc(n.watchers, func(review func(bool) bool) bool { return review(ending) })
}

// flushed returns the current output, once all that has been printed is in it.
func (n *notebook) flushed() *jupyter.Output {
	n.streams.Flush()
	return n.latest.Load().out
}

func (n *notebook) receiver(h sink.Handler) jupyter.Receiver {
	return func(ctx context.Context, e jupyter.CommEvent) {
		n.handle(ctx, e.Out, func(ctx context.Context) error { return h(ctx, e.Comm, e.Data) })
	}
}

// handle runs the handler of a comm message as a cell is run.
func (n *notebook) handle(interrupt context.Context, out *jupyter.Output, handler func(context.Context) error) {
	ctx, cancel := context.WithCancel(interrupt)
	defer cancel()
	n.streams.Flush()
	defer n.latest.Store(n.latest.Swap(&execution{ctx, out}))
	err := n.session.Call(interrupt, cell.Cell{Cancel: cancel}, func() error { return handler(ctx) })
	n.streams.Flush()
	if err != nil {
		out.Stream("stderr", err.Report()+"\n")
	}
}
