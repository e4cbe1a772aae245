package provenance

// This file runs the finish in Go.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// mostJoinedInGo is the count of rows past which the engine, on all its cores, joins and groups faster than Go on one.
const mostJoinedInGo = 250_000

// rowsPerPolynomial is how many rows Go joins in the time that it takes to hand the engine the value of a polynomial.
const rowsPerPolynomial = 8

// finish is a model's finish with the plain columns of its parts.
type finish struct {
	programs  [2]*interpret.Program // by Digits
	evaluator *compiled
	plain     map[*Part][]interpret.Vector
}

// engineOnly says why some work stays in the engine, in words that follow "since".
type engineOnly string

func (e engineOnly) Error() string { return string(e) }

// finish compiles the finish, and fetches the parts that it scans. Its error may be an engineOnly.
func (c *compiler) finish(ctx context.Context, evaluator *compiled) (*finish, error) {
	regroups := plan.HasNode(c.model.Finish, func(n plan.Node) bool { return plan.Is[*plan.Join](n) || plan.Is[*plan.Aggregate](n) })
	if regroups && c.model.keptRows() > max(mostJoinedInGo, rowsPerPolynomial*c.model.Polynomials()) {
		return nil, engineOnly("it is faster at joining and grouping " + wording.Counted(c.model.keptRows(), "row"))
	}
	f, words := &finish{evaluator: evaluator, plain: map[*Part][]interpret.Vector{}}, interpret.NewDictionary()
	var err error
	for _, digits := range []Digits{Clean, Raw} {
		if root := c.finishing(digits).Node; digits == Raw && root == c.finishing(Clean).Node {
			f.programs[Raw] = f.programs[Clean]
		} else if f.programs[digits], err = interpret.Plan(root, words, c.tabulate(ctx)); err != nil {
			return nil, cmp.Or[error](ctx.Err(), engineOnly("only it can compute "+err.Error()))
		}
	}
	for _, part := range c.model.Parts {
		if f.plain[part], err = c.plain(ctx, part, words); errors.Is(err, errOverBudget) {
			return nil, engineOnly("the kept rows do not fit MemoryBudget")
		} else if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// tabulate has the engine compute a function of plain columns once, for all the rows of their part. One that fails for some of
// those stays in the engine, where it meets only the rows of a scenario.
func (c *compiler) tabulate(ctx context.Context) interpret.Tabulate {
	return func(node plan.Node, exprs []*plan.Expr) (rows [][]any, _ bool) {
		part, exprs := Lower(node, exprs, false)
		if part == nil {
			return nil, false
		}
		distinct := plan.NewDistinct(plan.Origin{}, compose.Select(part.ScanRows(), exprs...))
		err := c.query(ctx, distinct, plan.Refs(distinct.Columns()), 0, func(row []any) error {
			rows = append(rows, row)
			return c.hold(row)
		})
		return rows, err == nil
	}
}

// keptRows counts the rows of all parts.
func (m *Model) keptRows() (n int64) {
	for _, part := range m.Parts {
		n += part.Rows.Count
	}
	return n
}

// plain fetches the plain columns of a part. The rows of one that has polynomials are put in the order of their numbers.
func (c *compiler) plain(ctx context.Context, part *Part, words *interpret.Dictionary) ([]interpret.Vector, error) {
	if err := c.spend(part.Rows.Count * int64(part.Plain()) * bytesPerWord); err != nil {
		return nil, err
	}
	vectors := lists.Map(part.Columns[:part.Plain()], func(plan.Column) interpret.Vector { return make(interpret.Vector, part.Rows.Count) })
	scan, columns := compose.Scan(part.Rows)
	place := int64(-1)
	return vectors, c.query(ctx, scan, plan.Refs(columns[:part.Plain()+min(1, part.Slots)]), 0, func(row []any) error {
		if place++; part.Slots > 0 {
			place, _ = row[part.Plain()].(int64)
		}
		if place < 0 || place >= part.Rows.Count {
			return fmt.Errorf("the rows kept for %s are not numbered from 0", part.Name)
		}
		for i, v := range vectors {
			known, ok := words.Len(), false
			if v[place], ok = words.Encode(row[i], part.Columns[i].Type); !ok {
				return engineOnly("a kept number has more than 18 digits")
			}
			if words.Len() > known && cmp.Or(c.hold(row[i:i+1]), c.spend(bytesPerValue)) != nil { // it is in a list and in a map
				return errOverBudget
			}
		}
		return nil
	})
}

// rows gives the query's result. It reports false if that is work for the engine after all.
func (f *finish) rows(digits Digits, result flat.Result) ([][]any, bool) {
	values := f.evaluator.values(result)
	return f.programs[digits].Run(func(from source.Source) []interpret.Vector {
		part := from.(*Part)
		vectors, own := slices.Clip(f.plain[part]), values[part.First:]
		for slot, c := range part.Columns[part.Plain():] {
			vectors = append(vectors, interpret.Numbers(int(part.Rows.Count), c.Type, func(row int) float64 { return own[row*part.Slots+slot] }))
		}
		return vectors
	})
}

// rowsFrom is rows for only some rows of the only part.
func (f *finish) rowsFrom(digits Digits, result flat.Result, numbers ...int32) ([][]any, bool) {
	return f.programs[digits].Run(func(from source.Source) []interpret.Vector {
		part := from.(*Part)
		vectors := lists.Map(f.plain[part], func(v interpret.Vector) interpret.Vector {
			return lists.Map(numbers, func(number int32) int64 { return v[number] })
		})
		for slot, c := range part.Columns[part.Plain():] {
			vectors = append(vectors, interpret.Numbers(len(numbers), c.Type, func(i int) float64 {
				return f.evaluator.Value(result, int(numbers[i])*part.Slots+slot)
			}))
		}
		return vectors
	})
}
