package kernel

// This file runs the commands of a cell, and then its Go or SQL.

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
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
	return r.session.Run(r.interrupt, r.cell)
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
			fmt.Fprintf(w, "%s\t%s\n", obj.Name(), r.assistant.Summary(obj))
		}
	}
	return w.Flush()
}

func changeFolder(folder string) error {
	before, _ := os.Getwd() // it fails for a folder that has been removed, which can still be left
	folder = unquote(folder)
	switch {
	case folder == "":
		folder = "."
	case folder == "-":
		if folder = os.Getenv("OLDPWD"); folder == "" {
			return errors.New("there is no earlier folder")
		}
	case folder == "~" || strings.HasPrefix(folder, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		folder = filepath.Join(home, folder[1:])
	}
	if err := os.Chdir(folder); err != nil {
		return err
	}
	now, err := os.Getwd()
	if err != nil {
		return err
	}
	fmt.Println(now)
	if now == before {
		return nil
	}
	return errors.Join(os.Setenv("OLDPWD", before), os.Setenv("PWD", now))
}

// unquote removes one pair of quotes around a whole argument.
func unquote(arg string) string {
	if n := len(arg); n >= 2 && (arg[0] == '"' || arg[0] == '\'') && arg[n-1] == arg[0] {
		return arg[1 : n-1]
	}
	return arg
}

var (
	setting = regexp.MustCompile(`^([^\s=]+)(\s*=\s*|\s+)?(.*)$`)
	// secret matches what a listing should not leave in a saved notebook: a telling name, or a URL with a password.
	secret = regexp.MustCompile(`(?is)^[^=]*(key|token|secret|passw|credential|auth)|://[^/\s]*@|[;?&](token|password)=`)
)

func environment(args string) error {
	if args == "" {
		for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
			if name, _, _ := strings.Cut(entry, "="); secret.MatchString(entry) {
				entry = name + "=<hidden>"
			}
			fmt.Println(entry)
		}
		return nil
	}
	match := setting.FindStringSubmatch(args)
	if match == nil {
		return errors.New("write %env NAME or %env NAME=value")
	}
	if match[2] != "" {
		return os.Setenv(match[1], unquote(match[3]))
	}
	value, ok := os.LookupEnv(match[1])
	if !ok {
		return fmt.Errorf("%s is not set", match[1])
	}
	fmt.Println(value)
	return nil
}
