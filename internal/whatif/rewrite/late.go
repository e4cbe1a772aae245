package rewrite

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// declareLate brings variables into the finish, as when a total is parameterized. Each is a part of its own, which has a
// row for every key that could occur and is joined to the rows that do.
func (w *rewriter) declareLate(d *declare.Declaration, r relation, e *plan.Expr) (relation, error) {
	refuse := func(what string) (relation, error) {
		return r, provenance.Refuse(d.Origin(), "its rows come from %s, whose result already depends on variables, and %s; "+
			"declare it below that operator", r.finishing, what)
	}
	if d.Kind == provenance.Choice {
		return refuse("a choice needs rows of the data")
	}
	values := map[string]*plan.Expr{}
	for _, use := range declare.Uses(e) {
		v := use.Variable
		if values[v.Key()] != nil {
			continue
		}
		rows, key := w.trace(r.node, v.Args)
		if rows == nil {
			return refuse("no list of the keys of " + v.Name + " is complete")
		}
		w.sightings = append(w.sightings, Sighting{w.Families[strings.ToLower(v.Name)], compose.Select(rows, key...)})
		c := newCutter(d.Origin(), rows, true)
		kept := lists.Map(key, c.key)
		value := c.slot(v.Name, types.Float, Slot{Terms: single(plan.Variable(v.Name, kept, v.Value, types.Float)), Once: true, Spare: true})
		c.show(0, v.Name, value)
		r.node, values[v.Key()] = compose.Join(plan.Inner, r.node, w.close(c).node, compose.Same(v.Args, kept)...), value
	}
	if d.Kind == provenance.Row {
		return r.where(plan.Must(plan.OpEq, values[e.Key()], compose.Float(1))), nil
	}
	r.columns[d.Columns()[d.Index].ID] = compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		if part.Op == plan.OpVariable {
			return values[part.Key()]
		}
		return nil
	})
	return r, nil
}

// trace follows a key down the finish to rows of the data that have every value which it can take in any scenario. It
// gives nil if the key depends on polynomials, or on more than one part.
func (w *rewriter) trace(node plan.Node, key []*plan.Expr) (plan.Node, []*plan.Expr) {
	if len(plan.ReadBy(key...)) == 0 {
		one, _ := compose.Scan(&source.Rows{Columns: []types.Field{{Name: "row", Type: types.Bool}}, Values: [][]any{{true}}})
		return one, key
	}
	cut, key := w.keysOf(node, key, false)
	if cut == nil {
		return nil, nil
	}
	return cut.Input, cut.overInput(key)
}
