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
	"strings"
	"text/tabwriter"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/wording"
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
			return r.blame(c, "CompileError", err)
		}
	}
	for i, c := range parts.Commands {
		switch next := parts.Commands[i+1:]; {
		case c.Name == command.Time:
			defer printTime(time.Now())
		case c.Name == command.SQL:
			if err := r.sql(c, next); err != nil || len(next) == 0 {
				return err
			}
		case c.HasBody():
			if err := r.ask(c, len(next) == 0); err != nil || len(next) == 0 {
				return err
			}
		default:
			err := r.command(c)
			if r.interrupt.Err() != nil {
				return r.session.Blame(r.cell, c.Line, "Interrupt", errors.New("interrupted"))
			} else if err != nil && c.Name == command.Attach { // its line may hold a password, so it is not quoted
				return &cell.Error{Name: "Error", Message: fmt.Sprintf("%s: %v", r.position(c), err)}
			} else if err != nil {
				return r.session.Blame(r.cell, c.Line, "Error", err)
			}
		}
	}
	r.cell.Code = parts.Go
	r.setContext(r.ctx)
	err := r.session.Run(r.interrupt, r.cell)
	if err != nil && err.Name == "CompileError" {
		if hint := parts.BareSQL(func(name string) bool { return r.session.Scope().Lookup(name) != nil }); hint != nil {
			return r.blame(command.Command{}, err.Name, hint)
		}
	}
	return cmp.Or(err, r.reportViews(err == nil))
}

// blame places the error of a command: at its mistake if it is one, and else at its line.
func (r *run) blame(c command.Command, name string, err error) *cell.Error {
	if mistake, ok := errors.AsType[*command.Mistake](err); ok {
		return r.session.BlameAt(r.cell, mistake.At, name, errors.New(wording.ForCommands(err.Error())))
	}
	return r.session.Blame(r.cell, c.Line, name, err)
}

// call runs the work of %%sql or of a question, whose errors must not send their reader to Go.
func (r *run) call(c command.Command, work func() error) *cell.Error {
	mistakes := make(chan error, 1) // work that is interrupted may be left behind
	err := r.session.Call(r.interrupt, r.cell, func() error {
		err := work()
		if _, ok := errors.AsType[*command.Mistake](err); ok {
			mistakes <- err
		}
		return err
	})
	switch {
	case err == nil:
		return nil
	case len(mistakes) > 0:
		return r.blame(c, "Error", <-mistakes)
	case len(err.Detail) == 0 && c.Tables() > 0:
		err = r.blame(c, err.Name, errors.New(err.Message))
	}
	err.Message = wording.ForCommands(err.Message)
	return err
}

// show displays a value, as the cell's result if it is the last.
func (r *run) show(value any, last bool) error {
	if last {
		return r.cell.Show([]any{value})
	}
	shown, err := render(r.ctx, value)
	if err == nil {
		r.flushed().Display(shown)
	}
	return cmp.Or(err, r.ctx.Err())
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
	case command.Attach:
		return r.attach(c.Args)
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

// attach takes a name, and a target that may be in quotes.
func (r *run) attach(args string) error {
	name, target, _ := strings.Cut(strings.TrimRight(args, "; "), " ")
	if target = strings.TrimSpace(target); target == "" || strings.ContainsAny(name, `'"/:=`) {
		return errors.New("write a name and then a file or a URL, as in %attach shop 'shop.duckdb'")
	}
	if n := len(target); n > 1 && target[0] == target[n-1] && strings.Contains(`'"`, target[:1]) {
		target = target[1 : n-1]
	}
	return r.defaultSession().Attach(r.interrupt, name, target)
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
	fmt.Fprint(w, "\nNAME, EXPECTED, A and B are named queries, attached tables, 'files' or (queries). A PATTERN is a condition on\n"+
		"the result, and may go on over several lines. Before NAME, effort=4 searches further, and alternatives=a,b names columns\n"+
		"that may have been mixed up.\n\n")
	for _, m := range command.Manuals {
		if m.Example != "" {
			fmt.Fprintf(w, "  %s\n", m.Example)
		}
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
