package whatif

import (
	"context"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/saved"
)

// Outcome is a query's result under a scenario. It displays each row's baseline, new value and change.
//
// It holds the values of the polynomials. The operators above them run when its rows are asked for, so an error in one of
// those, such as a cast that fails, comes from there as it would from the query.
type Outcome provenance.Outcome

func (o *Outcome) inner() *provenance.Outcome { return (*provenance.Outcome)(o) }

// Collect returns the rows, with the query's own columns. They are sorted by the query's order, and then by each column
// in turn. Computed floats have no noise in their last digits.
func (o *Outcome) Collect(ctx context.Context) ([]engine.Row, error) {
	rows, err := o.inner().Rows(ctx)
	if err != nil {
		return nil, err
	}
	table := lazy.Table{Columns: o.inner().Provenance().Model().Columns(), Rows: rows}
	if err := table.CheckFinite(); err != nil {
		return nil, err
	}
	return table.Maps(), nil
}

// Frame returns the rows as a frame, to scan, write or query further.
func (o *Outcome) Frame() *engine.Frame {
	var session *lazy.Session
	err := o.inner().Check()
	if err == nil {
		session = o.inner().Provenance().Session()
	}
	return (*engine.Frame)(lazy.New(session, site.Caller(), lazy.Call{
		Name: "Frame",
		Err:  err,
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			// A query may read several outcomes of one provenance, and each use needs columns of its own.
			model := o.inner().Source().Provenance().Model()
			finish, err := saved.Renewed(model)
			if err != nil {
				return nil, err
			}
			root, columns, err := o.inner().CleanPlan(finish)
			if err != nil {
				return nil, err
			}
			items := compose.Items(columns...)
			for i, c := range model.Finish.Columns() {
				items[i].Name, items[i].Table = c.Name, c.Table
			}
			return plan.NewProject(step.Origin(provenance.OutcomeKind, ""), root, items)
		},
		StandIn: lazy.StandIn{Name: "outcome", Value: o},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + ".Frame()" },
	}))
}

// Change is one row in the baseline and under a scenario. It is nil on the side where the row does not exist.
type Change struct {
	Before, After engine.Row
}

// Changes pairs each row with the baseline's row that agrees on the columns which do not vary. Where several rows agree on
// those, only equal rows are paired, and the others count as added and removed. The pairs come in the order of Collect,
// and then the rows that the scenario removes.
//
// Select a key to pair rows that agree. A choice's column tells rows apart, so a row whose choice changes is removed and added too.
// A window's column counts as one that varies.
func (o *Outcome) Changes(ctx context.Context) ([]Change, error) {
	pairs, err := o.inner().Pairs(ctx)
	if err != nil {
		return nil, err
	}
	columns := o.inner().Provenance().Model().Columns()
	named := func(row []any) engine.Row {
		if row == nil {
			return nil
		}
		return lazy.Table{Columns: columns, Rows: [][]any{row}}.Maps()[0]
	}
	changes := make([]Change, len(pairs))
	for i, pair := range pairs {
		changes[i] = Change{Before: named(pair.Before), After: named(pair.After)}
	}
	return changes, nil
}

// Outcomes holds one outcome for each of several scenarios, in their order.
type Outcomes provenance.Outcomes

// Len counts the outcomes.
func (o *Outcomes) Len() int { return len((*provenance.Outcomes)(o).All()) }

// At returns the outcome of the i-th scenario. Like a slice, it panics if there is none.
func (o *Outcomes) At(i int) *Outcome { return (*Outcome)((*provenance.Outcomes)(o).All()[i]) }
