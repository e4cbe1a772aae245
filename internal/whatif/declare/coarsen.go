package declare

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Coarsen gives a family another key wherever a plan declares it. With keepOld, the new key's parts follow the old key's.
func Coarsen(root plan.Node, family, key string, keepOld bool) (plan.Node, error) {
	return plan.Replace(root, func(n plan.Node) (plan.Node, error) {
		d := Of(n)
		if d == nil {
			return n, nil
		}
		rekeyed := map[*plan.Expr]*plan.Expr{}
		for _, use := range Uses(d.Expr) {
			v := use.Variable
			if !strings.EqualFold(v.Name, family) {
				continue
			}
			parts, err := use.bind(d.Input.Columns(), key)
			if err != nil {
				return nil, provenance.Blame(d.Origin(), err)
			}
			if keepOld {
				parts = slices.Concat(v.Args, parts)
			}
			rekeyed[v] = plan.Variable(v.Name, parts, v.Value, v.Type)
		}
		if len(rekeyed) == 0 {
			return n, nil
		}
		d.Expr = compose.Swap(d.Expr, func(part *plan.Expr) *plan.Expr { return rekeyed[part] })
		if d.Kind != provenance.Value {
			return d.Filter(d.Origin())
		}
		items := slices.Clone(n.(*plan.Project).Items)
		items[d.Index].Expr = d.Expr
		return plan.NewProject(d.Origin(), d.Input, items)
	})
}
