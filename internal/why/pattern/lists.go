package pattern

import (
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// count counts the members of the list at p that match any of the patterns. It is NULL for a NULL list.
func (c *compiler) count(p place, patterns ...*node) (*plan.Expr, error) {
	member := plan.NewColumn("member", plan.Member(p.value.Type))
	conditions, err := c.matchEach(patterns, p.down("", member.Ref()))
	if err != nil {
		return nil, err
	}
	return plan.CountMembers(p.value, member, plan.Or(conditions...)), nil
}

// list compiles a list pattern, in which each sub-pattern must match a different member.
//
// By Hall's theorem that is possible exactly when every set of k sub-patterns is matched by at least k members in all.
// Counting for each one alone is not enough: in [{a: 1}, {b: 2}] a single member could answer for both.
func (c *compiler) list(n *node, p place) (*plan.Expr, error) {
	var rivals []*node
	var copies []int64
	for _, part := range n.parts {
		switch i := slices.IndexFunc(rivals, func(rival *node) bool { return rival.String() == part.String() }); {
		case part.form == anything:
		case i >= 0:
			copies[i]++
		default:
			rivals, copies = append(rivals, part), append(copies, 1)
		}
	}
	sets, err := subsets(n, rivals, p)
	if err != nil {
		return nil, err
	}
	var conditions []*plan.Expr
	for _, set := range sets {
		var patterns []*node
		var wanted int64
		for _, i := range set {
			patterns, wanted = append(patterns, rivals[i]), wanted+copies[i]
		}
		at := p
		at.certain = p.certain && len(set) == 1
		count, err := c.count(at, patterns...)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, plan.Must(plan.OpGe, count, plan.Int(wanted)))
	}
	length, size := plan.Must("length", p.value), plan.Int(int64(len(n.parts)))
	switch {
	case !n.open:
		conditions = append(conditions, plan.Must(plan.OpEq, length, size))
	case len(rivals) == 0 || slices.ContainsFunc(n.parts, func(part *node) bool { return part.form == anything }):
		conditions = append(conditions, plan.Must(plan.OpGe, length, size))
	}
	return plan.And(conditions...), nil
}

// subsets lists the sets of rivals to check. Plain values compete only if they are equal, such as 1 and 1.0, so for a
// long list of them it is enough to check the sets of equal ones.
func subsets(n *node, rivals []*node, p place) ([][]int, error) {
	var groups [][]int
	numbers := map[string]int{}
	for i, rival := range rivals {
		key, plain := "", rival.form == tested && rival.op == plan.OpEq
		if len(rivals) > maxRivals && plain {
			key = meaning(rival.values[0], plan.Member(p.value.Type))
		}
		if _, seen := numbers[key]; !seen {
			numbers[key], groups = len(groups), append(groups, nil)
		}
		groups[numbers[key]] = append(groups[numbers[key]], i)
		if len(rivals) > maxRivals && !plain || len(groups[numbers[key]]) > maxRivals {
			return nil, mistakef(n.at, "%s is given %d different sub-patterns; the limit is %d unless all are plain values", p, len(rivals), maxRivals)
		}
	}
	var sets [][]int
	for _, group := range groups {
		for bits := 1; bits < 1<<len(group); bits++ {
			var set []int
			for i, rival := range group {
				if bits>>i&1 == 1 {
					set = append(set, rival)
				}
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// meaning returns a key that is equal for constants which could match the same member of a list of this type.
func meaning(constant *plan.Expr, member *types.Type) string {
	if text, ok := constant.Value.(string); ok {
		if parsed, err := plan.ParseLiteral(text, member); err == nil {
			constant = parsed
		}
	}
	if moment, ok := constant.Value.(time.Time); ok {
		return strconv.FormatInt(moment.UnixMicro(), 10)
	}
	text := Spell(constant.Value, constant.Type)
	exact, isNumber := new(big.Rat).SetString(text)
	switch {
	case !isNumber:
		return text
	case member.Kind == types.KindFloat:
		rounded, _ := exact.Float64()
		return types.Show(rounded, types.Float)
	default:
		return exact.String()
	}
}
