package declare

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
)

// Coarsen gives a family another key wherever a plan declares it. For each such place it also returns a plan with the
// old key and then the new one, each as a struct.
func Coarsen(root plan.Node, family, key string) (coarse plan.Node, pairs []plan.Node, err error) {
	coarse, err = plan.Replace(root, func(n plan.Node) (plan.Node, error) {
		d := Of(n)
		if d == nil {
			return n, nil
		}
		var parts []*plan.Expr
		found := false
		for _, use := range Uses(d.Expr) {
			if !strings.EqualFold(use.Variable.Name, family) {
				continue
			}
			var err error
			if found = true; strings.TrimSpace(key) != "" {
				if parts, err = Key(d.Input.Columns(), key); err != nil {
					return nil, provenance.Blame(d.Origin(), err)
				}
			}
			rows, old := use.Keys(d.Input)
			pack := func(key []*plan.Expr) *plan.Expr { return compose.Struct(append(slices.Clip(key), plan.Bool(true))...) }
			pairs = append(pairs, compose.Select(rows, pack(old), pack(parts)))
		}
		if !found {
			return n, nil
		}
		d.Expr = compose.Swap(d.Expr, func(part *plan.Expr) *plan.Expr {
			if part.Op != plan.OpVariable || !strings.EqualFold(part.Name, family) {
				return nil
			}
			return plan.Variable(part.Name, parts, part.Value, part.Type)
		})
		if d.Kind != provenance.Value {
			return d.Filter(d.Origin())
		}
		items := slices.Clone(n.(*plan.Project).Items)
		items[d.Index].Expr = d.Expr
		return plan.NewProject(d.Origin(), d.Input, items)
	})
	return coarse, pairs, err
}
