package kernel

// This file runs the commands of a cell, and then its Go or SQL.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"os"
	"runtime/debug"
	"text/tabwriter"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

// run is one run of a cell.
type run struct {
	*notebook
	interrupt context.Context // ended by an interrupt
	ctx       context.Context // the cell's own, which ends once the cell has been stopped
	out       *jupyter.Output
	cell      cell.Cell // without its Code
}

func (r *run) all() *cell.Error {
	r.views.begin()
	parts := command.Split(r.cell.Written, r.session.Scope().Lookup)
	for _, c := range parts.Commands {
		if err := c.Check(); err != nil {
			return r.session.Blame(r.cell, c.Line, "CompileError", err)
		}
	}
	for _, c := range parts.Commands {
		switch c.Name {
		case command.Time:
			defer printTime(time.Now())
		case command.SQL:
			return r.sql(c, parts.Query)
		default:
			err := r.command(c)
			if r.interrupt.Err() != nil {
				return r.session.Blame(r.cell, c.Line, "Interrupt", errors.New("interrupted"))
			} else if err != nil {
				return r.session.Blame(r.cell, c.Line, "Error", err)
			}
		}
	}
	r.cell.Code = parts.Go
	r.setContext(r.ctx)
	err := r.session.Run(r.interrupt, r.cell)
	return cmp.Or(err, r.reportViews(err == nil))
}

func (r *run) position(c command.Command) site.Position {
	return site.Position{Cell: r.cell.Count, Line: c.Line}
}

func (r *run) command(c command.Command) error {
	switch c.Name {
	case command.Help:
		return help()
	case command.Who:
		return r.who()
	case command.Reset:
		defer debug.FreeOSMemory()
		return r.reset()
	case command.CD:
		return changeFolder(c.Args)
	case command.Env:
		return environment(c.Args)
	case command.Shell:
		return shell(r.interrupt, c.Args)
	}
	found := r.inspect(c.Args, len(c.Args), c.Name != command.Ask)
	if found == nil {
		return fmt.Errorf("nothing is known of %s", c.Args)
	}
	r.out.Page(found)
	return nil
}

func printTime(start time.Time) {
	elapsed, unit := time.Since(start), time.Microsecond
	for elapsed >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	fmt.Println("Took", elapsed.Round(unit))
}

func table() *tabwriter.Writer { return tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0) }

func help() error {
	w := table()
	fmt.Fprint(w, "A cell is Go, with the session db and the context ctx. These commands can come before it:\n\n")
	for _, m := range command.Manuals {
		fmt.Fprintf(w, "%s\t%s\n", m.Usage, m.Effect)
	}
	fmt.Fprint(w, "\nTab completes names, and columns inside strings. Shift-Tab inspects.\n")
	return w.Flush()
}

func (r *run) who() error {
	w := table()
	for _, obj := range r.session.Scope().Names() {
		if _, isPackage := obj.(*types.PkgName); !isPackage && obj.Name() != "ctx" {
			fmt.Fprintf(w, "%s\t%s%s\n", obj.Name(), r.assistant.Summary(obj), r.views.remark(obj.Name()))
		}
	}
	return w.Flush()
}
