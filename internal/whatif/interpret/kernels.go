package interpret

// This file computes an expression for all the rows of a table.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// kernel gives a word for each row, or one word for all of them. Its caller must not change them.
type kernel func(r *run, t table) Vector

// over gives a word for each row.
func (k kernel) over(r *run, t table) Vector {
	v := k(r, t)
	if len(v) != t.rows {
		return slices.Repeat(v, t.rows)
	}
	return v
}

// stride is the mask that leads from a row to its word.
func (v Vector) stride() int { return -int(truth(len(v) != 1)) }

// each maps the words that are not NULL.
func each(v Vector, f func(int64) int64) Vector {
	result := make(Vector, len(v))
	for i, word := range v {
		if result[i] = null; word != null {
			result[i] = f(word)
		}
	}
	return result
}

// zip applies a function to the words of two kernels. If it is strict, a NULL gives NULL.
func zip(a, b kernel, strict bool, f func(r *run, a, b int64) int64) kernel {
	return func(r *run, t table) Vector {
		xs, ys := a(r, t), b(r, t)
		result, xStride, yStride := make(Vector, t.rows), xs.stride(), ys.stride()
		for i := range result {
			if x, y := xs[i&xStride], ys[i&yStride]; strict && (x == null || y == null) {
				result[i] = null
			} else {
				result[i] = f(r, x, y)
			}
		}
		return result
	}
}

func fold(args []kernel, f func(r *run, a, b int64) int64) kernel {
	k := args[0]
	for _, arg := range args[1:] {
		k = zip(k, arg, false, f)
	}
	return k
}

func constant(word int64) kernel {
	v := Vector{word}
	return func(*run, table) Vector { return v }
}

func (p *Program) computed(e *plan.Expr, columns []plan.Column) kernel {
	if unordered(e.Type) {
		compose.Check(fmt.Errorf("a value of type %s", e.Type.Brief()))
	}
	switch e.Op {
	case plan.OpColumn:
		i := plan.Index(columns, e.Column)
		return func(_ *run, t table) Vector { return t.columns[i].all() }
	case plan.OpLiteral:
		word, ok := p.Encode(e.Value, e.Type)
		if !ok {
			compose.Check(errors.New("a constant of more than 18 digits"))
		}
		return constant(word)
	case plan.OpLambda, plan.OpNamed:
		compose.Check(errors.New("a function of a list"))
	}
	args := lists.Map(e.Args, func(arg *plan.Expr) kernel { return p.kernel(arg, columns) })
	if k := logicKernel(e.Op, args); k != nil {
		return k
	}
	if holds := orders[e.Op]; holds != nil && alike(e.Args[0].Type, e.Args[1].Type) {
		compare, results := p.compare(e.Args[0].Type), [3]int64{truth(holds(-1)), truth(holds(0)), truth(holds(1))}
		return zip(args[0], args[1], true, func(_ *run, a, b int64) int64 { return results[compare(a, b)+1] })
	}
	if k := numberKernel(e, args); k != nil {
		return k
	}
	return p.rowByRow(e, args)
}

// alike reports whether a word means the same in two types.
func alike(a, b *types.Type) bool { return a.Kind == b.Kind && a.Scale == b.Scale }

func logicKernel(op plan.Op, args []kernel) kernel {
	switch op {
	case plan.OpAnd, plan.OpOr:
		decisive := truth(op == plan.OpOr)
		return fold(args, func(_ *run, a, b int64) int64 {
			if a == decisive || b == decisive {
				return decisive
			}
			return max(a, b)
		})
	case plan.OpNot:
		return zip(args[0], constant(1), true, func(_ *run, a, b int64) int64 { return a ^ b })
	case plan.OpIsNull, plan.OpIsNotNull:
		return zip(args[0], constant(truth(op == plan.OpIsNotNull)), false, func(_ *run, a, b int64) int64 { return truth(a == null) ^ b })
	case plan.OpCoalesce:
		return fold(args, func(_ *run, a, b int64) int64 {
			if a == null {
				return b
			}
			return a
		})
	case plan.OpCase: // every branch is computed, and one that overflows only sends the run to the engine
		return func(r *run, t table) Vector {
			result := slices.Clone(args[len(args)-1].over(r, t))
			for i := len(args) - 3; i >= 0; i -= 2 {
				then := args[i+1](r, t)
				stride := then.stride()
				for row, condition := range args[i].over(r, t) {
					if condition == 1 {
						result[row] = then[row&stride]
					}
				}
			}
			return result
		}
	default:
		return nil
	}
}

// rowByRow has Expr compute the outermost function. Any value that is no number comes from an argument, and so has its code.
func (p *Program) rowByRow(e *plan.Expr, args []kernel) kernel {
	call, columns := *e, make([]plan.Column, len(args))
	call.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		if columns[i] = plan.NewColumn("argument", arg.Type); arg.Op != plan.OpLiteral {
			call.Args[i] = columns[i].Ref()
		}
	}
	f := Expr(&call, columns)
	switch {
	case f != nil:
	case e.Op == plan.OpCast || e.Op == plan.OpTryCast:
		compose.Check(fmt.Errorf("a cast from %s to %s", e.Args[0].Type.Brief(), e.Type.Brief()))
	default:
		compose.Check(fmt.Errorf("the function %s", cmp.Or(e.Name, string(e.Op))))
	}
	return func(r *run, t table) Vector {
		vectors := lists.Map(args, func(arg kernel) Vector { return arg(r, t) })
		result, row := make(Vector, t.rows), make([]any, len(args))
		for i := range result {
			for j, v := range vectors {
				row[j] = p.value(v[i&v.stride()], columns[j].Type)
			}
			word, ok := p.Encode(f(row), e.Type)
			result[i] = word
			r.failsIf(!ok)
		}
		return result
	}
}
