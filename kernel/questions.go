package kernel

// This file runs the commands that ask about a table, such as %whynot.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/wording"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// ask answers a question, and shows the answer as the cell's result if it is the last.
func (r *run) ask(c command.Command, last bool) *cell.Error {
	r.rescope()
	q := c.Question()
	var frames []*engine.Frame
	for _, name := range q.Tables {
		frame, err := r.table(name, frames)
		if err != nil {
			return err
		}
		frames = append(frames, frame)
	}
	r.asking.Store(true)
	defer r.asking.Store(false)
	return r.call(c, func() error {
		answer, err := r.answer(c.Name, q, frames)
		if err != nil {
			return err
		}
		return r.show(answer, last)
	})
}

func (r *run) answer(name string, q command.Question, frames []*engine.Frame) (any, error) {
	ctx, end := lazy.Begin(r.ctx)
	defer end()
	options, err := searchOptions(q.Options)
	if err != nil {
		return nil, err
	}
	columns, err := lists.TryMap(frames, func(f *engine.Frame) ([]plan.Column, error) {
		root, err := (*lazy.Frame)(f).Plan(ctx)
		if err != nil {
			return nil, err
		}
		return plan.Visible(root.Columns()), nil
	})
	if err != nil {
		return nil, err
	}
	var rows *whynot.Tree
	if text := q.Rest.Trimmed(); len(frames) == 1 && (text.Text != "" || name == command.WhyNot) {
		tree, err := pattern.Typed(site.Mark{}, text.Text, columns[0])
		if err != nil {
			return nil, within(text, 0, err)
		}
		rows = (*whynot.Tree)(tree)
	}
	switch name {
	case command.Audit:
		found, err := why.Audit(ctx, frames[0])
		return noted(found, err, func() []string { return found.Notes })
	case command.Why:
		found, err := why.Trace(ctx, frames[0], rows)
		return noted(found, err, func() []string { return found.Notes })
	case command.Diff:
		keys, err := keysOf(q, columns)
		if err != nil {
			return nil, err
		}
		found, err := why.Diff(ctx, frames[0], frames[1], keys...)
		return noted(found, err, func() []string { return found.Notes })
	}
	var report *whynot.Report
	switch name {
	case command.WhyNot:
		report, err = whynot.Explain(ctx, frames[0], rows, options...)
	case command.Unwanted:
		report, err = why.Unwanted(ctx, frames[0], rows, options...)
	default:
		report, err = why.Differs(ctx, frames[0], frames[1], options...)
	}
	return noted(report, err, func() []string { return report.Notes })
}

// noted returns an answer whose notes name commands in place of Go.
func noted(answer any, err error, notes func() []string) (any, error) {
	if err == nil {
		copy(notes(), lists.Map(notes(), wording.ForCommands))
	}
	return answer, err
}

// within places an error in some SQL at its place in the cell. The SQL is a word with so many bytes put before it.
func within(w command.Word, before int, err error) error {
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		w.At, err = w.At+min(max(0, placed.Span.Start-before), len(w.Text)), placed
	}
	return w.Errorf("%w", err)
}

func searchOptions(given []command.Option) ([]whynot.Option, error) {
	options := []whynot.Option{whynot.Discover()}
	for _, o := range given {
		if names := o.Value.List(); o.Name.Text == command.Alternatives && len(names) < 2 {
			return nil, o.Value.Errorf("name the columns that may stand for each other, as in alternatives=ship_date,order_date")
		} else if o.Name.Text == command.Alternatives {
			options = append(options, whynot.Alternatives(lists.Map(names, func(w command.Word) string { return w.Text })...))
			continue
		}
		factor, err := strconv.ParseFloat(o.Value.Text, 64)
		if err != nil {
			return nil, o.Value.Errorf("the effort is a number, as in effort=4")
		}
		options = append(options, whynot.Effort(factor))
	}
	return options, nil
}

// keysOf returns the keys of a diff, which both sides must have.
func keysOf(q command.Question, sides [][]plan.Column) ([]string, error) {
	names := q.Rest.List()
	has := func(name string) bool { return (&bind.Scope{Columns: sides[0]}).Has([]string{name}) }
	if len(names) > 0 && !has(names[0].Text) {
		lead, _, _ := strings.Cut(names[0].Text, "(")
		if slices.Contains([]string{"ON", "BY", "USING", "KEY", "KEYS"}, strings.ToUpper(lead)) {
			names = command.Word{Text: q.Rest.Text[names[0].At-q.Rest.At+len(lead):], At: names[0].At + len(lead)}.List()
		}
	}
	return lists.TryMap(names, func(name command.Word) (string, error) {
		path := []string{strings.Trim(name.Text, "'`")}
		if text, err := syntax.Scan(name.Text, 0); err == nil {
			if steps, ok := text.Path(); ok {
				path = steps
			}
		}
		for side, columns := range sides {
			if _, err := (&bind.Scope{Columns: columns}).Path(path); err != nil {
				spaced := slices.IndexFunc(columns, func(c plan.Column) bool {
					return strings.HasPrefix(strings.ToLower(q.Rest.Text[name.At-q.Rest.At:]), strings.ToLower(c.Name)) && len(c.Name) > len(name.Text)
				})
				if spaced >= 0 {
					err = fmt.Errorf("the name of this column needs double quotes; write %s", quote.Path(columns[spaced].Name))
				}
				return "", name.Errorf("in %s, %w", q.Tables[side].Text, err)
			}
		}
		return quote.Path(path...), nil
	})
}
