// Package diff compares two results, as bags or by key. Package effects says which values are the same.
//
// Read diff.go first. keyed.go and bags.go count the two kinds of difference, totals.go adds up by how much numbers
// changed, and rows.go gives the rows that differ.
package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
)

// The two sides, as indexes and by name.
const (
	before = iota
	after
)

const callName = "Diff"

var sideNames = [2]string{"before", "after"}

// Result is what differs between two frames.
type Result struct {
	Added, Removed, Changed int64
	Counts                  [2]int64 // of the rows before and after
	Keys                    []string
	Columns                 []Column
	Notes                   []string

	Frames [2]*lazy.Frame
	Roots  [2]plan.Node // of the frames, when they were compared
}

// Column is a column of either frame.
type Column struct {
	Name    string
	Types   [2]*types.Type // nil on a side that lacks it
	Changed int64
	// By is the sum of the changes in the changed rows. Total also has the rows that were added and removed.
	By, Total float64
}

// File holds a Result. A public type embeds it through an unexported alias, which adds nothing to that type's API.
type File struct{ held *Result }

func (f File) diffResult() *Result { return f.held }

// Hold returns the File that holds a result.
func Hold(r *Result) File { return File{r} }

// Of returns the result of a value that embeds a File, or nil.
func Of(v interface{ diffResult() *Result }) *Result { return v.diffResult() }

// comparison is two plans, ready to be compared. Its Pairs leave out the columns that are keys.
type comparison struct {
	effects.Comparison
	roots [2]plan.Node
	keys  []effects.Pair
	names []string // of the keys
}

// Run compares two frames, by their keys if there are any. The call is at the given place in the user's code.
func Run(ctx context.Context, at site.Mark, frames [2]*lazy.Frame, keys []string) (_ *Result, err error) {
	defer compose.Recover(&err)
	ctx, end := lazy.Begin(ctx)
	defer end()
	placed := func(err error) error { return lazy.New(nil, at, lazy.Call{}).Wrap(fmt.Errorf("%s: %w", callName, err)) }
	r := &Result{Frames: frames, Keys: slices.Clone(keys)}
	for side, f := range frames {
		if f == nil {
			return nil, placed(fmt.Errorf("the frame %s is nil; a frame starts with Read, From or SQL", sideNames[side]))
		}
		r.Roots[side] = compose.Must(f.Plan(ctx))
		compose.Check(f.Repeatable(r.Roots[side]))
	}
	session := frames[before].Session()
	if session != frames[after].Session() {
		return nil, placed(errors.New("the frames belong to different sessions; Write one to a file, and Read that in the other's session"))
	}
	c, err := compare(r.Roots, keys)
	if err != nil {
		return nil, placed(err)
	}
	if len(keys) > 0 {
		err = c.countByKey(ctx, session, r)
	} else {
		err = c.countBags(ctx, session, r)
	}
	if err != nil {
		return nil, placed(err)
	}
	for side, only := range c.Only {
		for _, column := range only {
			lone := Column{Name: column.Name}
			lone.Types[side] = column.Type
			r.Columns = append(r.Columns, lone)
		}
	}
	if len(c.Pairs)+len(c.keys) == 0 {
		r.Notes = append(r.Notes, "The frames share no column name, so no row of one is a row of the other. Rename the columns that should pair.")
	}
	for _, p := range slices.Concat(c.keys, c.Pairs) {
		if p.AsText {
			r.Notes = append(r.Notes, fmt.Sprintf("The types of %s do not mix, so its values are compared as text.", label(p)))
		}
	}
	// Values that differ in two files can be read as the same, such as timestamps with nanoseconds, and the other way round.
	for _, note := range slices.Concat(lazy.FileNotes(r.Roots[before]), lazy.FileNotes(r.Roots[after])) {
		if note += "."; !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	return r, nil
}

func compare(roots [2]plan.Node, keys []string) (c comparison, _ error) {
	c.roots, c.Comparison = roots, effects.Compare(effects.Side{Root: roots[before]}, effects.Side{Root: roots[after]})
	for _, key := range keys {
		var values [2]*plan.Expr
		for side, root := range roots {
			var err error
			if values[side], err = resolve(key, plan.Visible(root.Columns())); err != nil {
				return c, fmt.Errorf("the key %q, in the frame %s: %w", key, sideNames[side], err)
			}
		}
		same := func(p effects.Pair) bool { return p.Own[before].Key() == values[before].Key() }
		if !slices.ContainsFunc(c.keys, same) {
			c.keys, c.names = append(c.keys, c.Pair(values[before], values[after])), append(c.names, values[before].Name)
			c.Pairs = slices.DeleteFunc(c.Pairs, same)
		}
	}
	return c, nil
}

// resolve finds a key, which is a column's very name or a path.
func resolve(key string, columns []plan.Column) (*plan.Expr, error) {
	names := []string{key}
	if text, err := syntax.Scan(key, 0); err == nil && !slices.ContainsFunc(columns, func(c plan.Column) bool { return strings.EqualFold(c.Name, key) }) {
		if path, ok := text.Path(); ok {
			names = path
		}
	}
	e, err := (&bind.Scope{Columns: columns}).Path(names)
	if err != nil && len(names) == 1 && strings.Contains(key, ",") {
		return nil, errors.New("there is no such column; give each key as an argument of its own")
	}
	return e, err
}

// label names a pair in a message.
func label(p effects.Pair) string {
	column, fields, _ := p.Own[before].Path()
	return quote.Path(append([]string{column.Name}, fields...)...)
}

func columnOf(p effects.Pair) Column {
	return Column{Name: p.Own[before].Name, Types: [2]*types.Type{p.Own[before].Type, p.Own[after].Type}}
}
