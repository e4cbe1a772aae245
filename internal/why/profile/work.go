package profile

// This file estimates how many rows a plan handles, so that a search can count its work and leave out a join that explodes.

import (
	"math"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// cellBytes is about what a value takes in a file.
const cellBytes = 4

// Rows estimates the rows that all the joins of a plan look at. It takes every filter to pass all rows, and keys to be spread evenly.
func (d *Data) Rows(root plan.Node) (handled float64) {
	sources, rows := d.Sources(root), map[plan.Node]float64{}
	for node := range plan.Throughout(root) {
		for _, input := range plan.Feeds(node) {
			rows[node] += rows[input]
		}
		if scan, ok := node.(*plan.Scan); ok && plan.StageOf(scan) == nil {
			rows[node] = d.size(scan)
		} else if group, ok := node.(*plan.Aggregate); ok {
			rows[node] = min(max(1, rows[node]), sources.groups(lists.Map(group.Keys, func(key plan.Item) *plan.Expr { return key.Expr })))
		} else if plan.Is[*plan.Distinct](node) {
			rows[node] = min(rows[node], sources.groups(plan.Refs(node.Columns())))
		} else if join, ok := node.(*plan.Join); ok {
			left, right := rows[join.Left], rows[join.Right]
			keys := sources.keys(join, left, right)
			pairs := left * right / keys
			if rows[node] = max(pairs, 1); join.Type != plan.Inner {
				rows[node] = max(pairs, left)
			}
			if join.Type.Filters() || join.Type == plan.Scalar {
				if rows[node] = left; keys > 1 {
					pairs = left
				}
			}
			handled += pairs
		}
	}
	return handled
}

func (d *Data) size(scan *plan.Scan) float64 {
	t := d.Table(scan)
	if t.Whole {
		return float64(len(t.Rows.Values))
	}
	return max(float64(len(t.Rows.Values)), float64(hold.Size(scan))/cellBytes/float64(len(t.Rows.Columns)))
}

// groups bounds the distinct values that some keys have together.
func (s Sources) groups(keys []*plan.Expr) float64 {
	groups := 1.0
	for _, key := range keys {
		c := s.Of(key.Uncast())
		if c == nil || !c.Table.Whole {
			return math.Inf(1)
		}
		groups *= float64(len(c.Distinct) + 1)
	}
	return groups
}

// keys estimates the number of distinct keys of a join. A key that is computed, or that has many values among a large table's first
// rows, is taken to be unique.
func (s Sources) keys(join *plan.Join, left, right float64) float64 {
	keys, own := 1.0, plan.SetOf(join.Right.Columns()...)
	for _, e := range plan.Conjuncts(plan.And(join.Conditions...)) {
		if e.Op != plan.OpEq && e.Op != plan.OpSame || own.Feeds(e.Args[0]) == own.Feeds(e.Args[1]) || !plan.Varies(e.Args[0]) || !plan.Varies(e.Args[1]) {
			continue
		}
		distinct := 1.0
		for _, side := range e.Args {
			if c := s.Of(side.Uncast()); c != nil && (c.Table.Whole || 10*len(c.Distinct) < c.Rows) {
				distinct = max(distinct, float64(len(c.Distinct)))
			} else {
				distinct = max(distinct, min(left, right))
			}
		}
		keys *= distinct
	}
	return max(1, min(keys, max(left, right)))
}
