package lineage

// This file follows rows into a stage. Its rows are kept with their identities, and above it a row is known by its number there. An
// identity so stays short, however often the models below read each other.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// staged is a stage's rows, with their identities within it and above it.
type staged struct {
	rows         plan.Node
	values       []*plan.Expr // of the stage's columns
	inner, outer []*plan.Expr
}

func (t *tracer) stage(s *plan.Stage) *staged {
	if t.stages[s] != nil {
		return t.stages[s]
	}
	in := t.identify(s.Root)
	st := &staged{rows: in.node, values: plan.Refs(s.Root.Columns()), inner: in.refs(), outer: in.refs()}
	if t.stages[s] = st; s.Light {
		return st
	}
	need := t.needs[s]
	number := plan.Compute("number", plan.Must(plan.OpRowNumber))
	rows := compose.Select(in.node, slices.Concat(in.refs(), plan.Refs(need.Columns(s.Root.Columns())))...)
	rows = compose.Must(plan.NewWindow(plan.Origin{}, rows, nil, nil, number))
	st.rows, _ = t.keep(rows, rows.Columns())
	refs := plan.Refs(rows.Columns())
	kept := plan.Bind(need.Columns(s.Root.Columns()), refs[len(in.ids):])
	st.inner, st.outer = refs[:len(in.ids)], []*plan.Expr{number.Ref()}
	st.values = lists.Map(s.Root.Columns(), func(c plan.Column) *plan.Expr {
		if kept[c.ID] == nil { // nothing reads it
			return compose.Null(c.Type)
		}
		return kept[c.ID]
	})
	return st
}

// reading identifies the rows of one use of a stage.
func (t *tracer) reading(scan *plan.Scan, s *plan.Stage) relation {
	st := t.stage(s)
	ids := lists.Map(st.outer, func(e *plan.Expr) plan.Column { return plan.NewColumn("id", e.Type) })
	return arrange(scan, compose.Alias(st.rows, slices.Concat(scan.Columns(), ids), slices.Concat(st.values, st.outer)), ids)
}

// within gives the share of a stage's root, from that of its uses.
func (t *tracer) within(c *class, s *plan.Stage, used share) share {
	if s.Light {
		return used
	}
	st := t.stage(s)
	rows, values := t.lookUp(st.rows, st.outer, used.rows, used.count, used.ids, []*plan.Expr{used.times})
	inner := t.kept(share{rows: rows, ids: st.inner, times: values[0], extra: st.outer})
	if c.linked = c.linked || inner.count > fewRows; !c.linked {
		c.links = append(c.links, link{inner.rows, inner.extra, inner.ids})
	}
	return inner
}

// inRoot gives some columns of a stage's scan as those of its root.
func inRoot(scan plan.Node, columns plan.Set) plan.Set {
	below := plan.Set{}
	for i, c := range scan.Columns() {
		if columns[c.ID] {
			below.Add(plan.StageOf(scan).Root.Columns()[i])
		}
	}
	return below
}

// inside fetches the identity that a row of a kept stage has within it.
func (t *tracer) inside(s *plan.Stage, id identity) identity {
	st := t.stage(s)
	row := compose.Filter(st.rows, plan.Must(plan.OpEq, st.outer[0], plan.Literal(id[0].value, id[0].typ)))
	return identityOf(compose.Must(t.session.Fetch(t.ctx, compose.Select(row, st.inner...)))[0], st.inner)
}
