package whatif

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Assignment gives a value to some variables.
type Assignment struct {
	written scenario.Assignment
}

// Scenario is a list of assignments, of which the later ones win. A variable that none sets has its default.
type Scenario []Assignment

// Set assigns a value to a variable such as "p[Plan1]" or "p[10001, Plan1]", or to a whole family such as "p".
//
// A value variable takes a finite number, a choice a value of its domain, and a row variable 0 or 1, or false or true. A
// whole family also takes a slice in the order of [Provenance.Variables], a map from keys to values, or a frame with the
// key's columns and the value last. These are read when the scenario is evaluated.
//
// An unknown variable, a value outside a domain, NaN and infinity are errors. A condition on key columns alone needs no data.
// Any other reads the frame, and so is an error after Load. In a frame with `key` but no `family`, text that names one variable
// as it stands and another as Variables spells it, such as `NULL`, is an error.
func Set(variable string, value any) Assignment {
	if frame, ok := value.(*engine.Frame); ok {
		value = (*lazy.Frame)(frame)
	}
	return Assignment{scenario.Assignment{Variable: variable, Value: value}}
}

// At narrows the assignment to the family's variable with this key.
func (a Assignment) At(key ...any) Assignment {
	a.written.Key, a.written.HasKey = slices.Clone(key), true
	return a
}

// Where narrows the assignment to the variables of those rows of the parameterized frame that meet a condition, which
// sees default values. It is unanswerable if such a row shares its variable with one that does not meet it. A condition on
// the key alone needs no data; any other reads the frame. In cond, $1 and $2 stand for args.
func (a Assignment) Where(cond string, args ...any) Assignment {
	call := lazy.Call{}.WithArgs(args)
	a.written.Conditions = append(slices.Clip(a.written.Conditions), scenario.Condition{Text: cond, Args: call.Args, Err: call.Err})
	return a
}

func (p *Provenance) resolve(ctx context.Context, assignments []Assignment) ([]provenance.Setting, error) {
	return p.resolveInto(ctx, make([]provenance.Setting, 0, len(assignments)), assignments)
}

func (p *Provenance) resolveInto(ctx context.Context, settings []provenance.Setting, assignments []Assignment) ([]provenance.Setting, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	for _, a := range assignments {
		var err error
		if settings, err = scenario.Resolve(ctx, p.inner(), settings, a.written); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// settingSpaces spares a short scenario an allocation, which shows when there are millions.
var settingSpaces = sync.Pool{New: func() any { return new([16]provenance.Setting) }}

// Eval gives the query's result under a scenario.
//
// # Precision
//
// A computed float is given as the decimal number that it stands for, in rows, frames, files and views: 449.46, not
// 449.46000000000043, and 0 where sums balance. It keeps up to 15 digits. It moves to a shorter number by at most 5 parts in
// 10¹¹, or by 10⁻¹⁴ of the terms that it is left of, and no amount loses a cent. A float that only passes through from the data
// keeps every bit.
//
// Counts, and sums of integers and decimals, are exact. Past 2⁵⁰ units a sum is held as several polynomials, each for some of
// its digits, and shown as one. A sum of floats keeps the digits that a rerun keeps, up to about ten, however small it is. Only
// the order of summation differs. So where rows cancel each other, or a `HAVING`, a rank or a top-k meets a sum to the last
// bit, the two can differ as two runs of the query can. Where a rerun rounds before it subtracts, as in `1 - d / 100`, a
// scenario can keep more digits.
//
// Each scenario compares every sum with the size of its terms. One that is below 10⁻⁵ of them is computed again:
//
//   - a product, such as `Dur * Price * p[Plan]`, from the monomials, added exactly
//   - what is 0 in every row at one value of a family, such as `Price * p[Plan] - Price`, likewise, with each variable counted
//     from that value
//   - any other sum or difference, such as `Price * p[Plan] - Cost`, from the query's own value at the defaults plus what the
//     scenario changes; if those cancel too, from the rows
//
// The first scenario that needs the rows runs the query once more and keeps them in the session, where they can be as large as
// its input. Each such scenario costs an engine query. Save does not write those rows.
//
// After Load, or once the files have changed, there are no rows to turn to. Such a scenario is then answered if a rerun would
// round its products as much, as at a break-even point, or if the monomials cancel exactly or differ only in their variables.
// The answer is right to about 10⁻¹⁵ of its terms. Any other is refused. A folder in format version 1 does not say what the
// query sums, so it refuses more.
//
// A column is computed from kept rows from the start, and not as a polynomial, if it has NaN or infinite coefficients, more
// than 256 terms for a row, a degree above 12, or terms a million times its value at the defaults. So is an exact sum past 10³⁷
// units, or past 2⁵⁰ if it multiplies the data by a `CASE` on variables.
func (p *Provenance) Eval(ctx context.Context, scenario ...Assignment) (*Outcome, error) {
	space := settingSpaces.Get().(*[16]provenance.Setting)
	defer settingSpaces.Put(space)
	defer clear(space[:]) // it may hold the user's slices
	settings, err := p.resolveInto(ctx, space[:0], scenario)
	if err != nil {
		return nil, err
	}
	outcome, err := p.inner().Eval(ctx, settings)
	if err != nil {
		return nil, err
	}
	return (*Outcome)(outcome), nil
}

// EvalMany evaluates scenarios on all cores. If some fail, it returns the error of the first.
func (p *Provenance) EvalMany(ctx context.Context, scenarios []Scenario) (*Outcomes, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	defer progress.Step(ctx, "Evaluating "+wording.Counted(len(scenarios), "scenario"))()
	all := make([]*provenance.Outcome, len(scenarios))
	err := p.inner().Each(ctx, len(scenarios), func(i int) error {
		outcome, err := p.Eval(ctx, scenarios[i]...)
		if err != nil {
			return fmt.Errorf("scenarios[%d]: %w", i, err)
		}
		all[i] = outcome.inner()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Outcomes)(provenance.NewOutcomes(all)), nil
}
