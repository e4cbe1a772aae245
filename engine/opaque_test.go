package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// shuffle is an operator that no analysis and no dialect has heard of. It states nothing about itself.
type shuffle struct{ plan.Node }

func (shuffle) Properties() plan.Properties { return plan.Properties{} }

func (s shuffle) Over(inputs []plan.Node) plan.Node { return shuffle{s.Node.Over(inputs)} }

func shuffles(origin plan.Origin, input plan.Node) (plan.Node, error) {
	return shuffle{plan.NewDistinct(origin, input)}, nil
}

func through(f *engine.Frame, build func(plan.Origin, plan.Node) (plan.Node, error)) *engine.Frame {
	return (*engine.Frame)(lazy.New(nil, site.Caller(), lazy.Call{
		Name: "MadeUp", Inputs: []*lazy.Frame{(*lazy.Frame)(f)},
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			return build(step.Origin("MadeUp", ""), step.Nodes[0])
		},
	}))
}

func prices(t *testing.T) *engine.Frame {
	return open(t).From([]engine.Row{{"k": 1, "price": 5}, {"k": 2, "price": 9}, {"k": 3, "price": 7}})
}

func TestWhyNotWorksAboveAnOperatorWithoutARule(t *testing.T) {
	q := open(t).SQL("WITH RECURSIVE r(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM r WHERE k < 3) FROM r WHERE k < 3", nil)
	for _, speed := range []whynot.Option{{}, whynot.Quick()} {
		for pattern, repairs := range map[string]int{`{k: 3}`: 1, `{k: 4}`: 0} {
			report, err := whynot.Explain(t.Context(), q, whynot.Pattern(pattern), speed)
			require.NoError(t, err)
			assert.Len(t, report.Explanations, repairs)
			assert.False(t, report.Complete)
			assert.Contains(t, report.Notes, "No change was tried at or below operator 4 (Recursion), which cannot be traced.")
		}
	}
}

func TestWhatIfWorksAboveAnOperatorWithoutARule(t *testing.T) {
	rounds := open(t).SQL("WITH RECURSIVE r(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM r WHERE k < 3) FROM r", nil)
	pe, err := whatif.Provision(t.Context(), whatif.Optional(rounds, "t[k]").Agg("sum(k) AS n"))
	require.NoError(t, err)
	outcome, err := pe.Eval(t.Context(), whatif.Set("t[3]", 0))
	require.NoError(t, err)
	requireRows(t, `[{"n": 3}]`, outcome.Frame())
}

func TestEveryAnalysisRefusesAnOperatorThatItCannotPass(t *testing.T) {
	data := prices(t)
	optional := whatif.Optional(data, "t[k]")
	for _, c := range []struct {
		query *engine.Frame
		opts  []whatif.Option
	}{
		{through(optional, shuffles), nil},
		{through(optional, shuffles), []whatif.Option{whatif.Coarsen("t", "")}},
		{through(data, shuffles), []whatif.Option{whatif.Using(optional)}},
		{data, []whatif.Option{whatif.Using(whatif.Optional(through(data, shuffles), "t[k]"))}},
	} {
		_, err := whatif.Provision(t.Context(), c.query, c.opts...)
		assert.ErrorIs(t, err, whatif.ErrUnanswerable)
		assert.ErrorContains(t, err, "MadeUp")
	}
	_, err := whynot.Explain(t.Context(), through(data, shuffles), whynot.Pattern(`{k: 4}`))
	assert.ErrorContains(t, err, "the operator MadeUp cannot be written as SQL")
}
