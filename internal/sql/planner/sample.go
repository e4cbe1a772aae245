package planner

// This file plans USING SAMPLE and TABLESAMPLE, which draw other rows on each run.

import (
	"encoding/json"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// sample draws a number for each row. It keeps so many rows with the least numbers, or those whose number is below a percentage.
func (p *planner) sample(node plan.Node, clause json.RawMessage, near int) (_ plan.Node, err error) {
	span := p.token(p.text.Forward(near, "SAMPLE", "TABLESAMPLE"))
	defer func() { err = syntax.At(span, err) }()
	defer compose.Recover(&err)
	var s struct {
		Size    struct{ Value float64 } `json:"sample_size"`
		Percent bool                    `json:"is_percentage"`
		Method  string
		Seed    int64
	}
	compose.Check(json.Unmarshal(clause, &s))
	switch {
	case s.Seed >= 0:
		return nil, refuse(span, "a sample with a seed", "sort by a hash of a key and take a LIMIT")
	case s.Percent && s.Method == "Reservoir":
		return nil, refuse(span, "a reservoir sample of a percentage", "give a count of rows, or use bernoulli")
	}
	origin, columns := p.origin("Sample", "", span), node.Columns()
	origin.Text = ""
	drawn := plan.Compute("drawn", compose.Must(builtin.Call("random")))
	node = compose.Must(plan.NewProject(origin, node, append(plan.Keep(columns...), drawn)))
	if s.Percent {
		node = compose.Filter(node, plan.Must(plan.OpLt, drawn.Ref(), compose.Float(s.Size.Value/100)))
	} else {
		node = compose.Limit(compose.Sort(node, plan.SortKey{Expr: drawn.Ref()}), int64(min(s.Size.Value, plan.Endless)), 0)
	}
	return plan.NewProject(plan.Origin{}, node, plan.Keep(columns...))
}

// sampled samples the rows of the whole FROM clause, before WHERE sees them.
func (f *from) sampled(q *syntax.Query) error {
	if q.Sample == nil {
		return nil
	}
	node, _, err := f.connect(nil)
	if err == nil {
		node, err = f.sample(node, q.Sample, q.At)
	}
	f.parts = []part{{node, q.At}}
	return err
}
