package provenance

// This file finds a variable by the text of its key, without the engine.

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// numbering leads from the text of a key to the number of its variable.
type numbering struct {
	// Keys that are one integer ascend with their numbers, and NULL is among the texts. They are count from first, or
	// else those listed.
	first, count int64
	integers     []int64
	texts        map[string]int32
}

func (n *numbering) find(text string) (int32, bool) {
	if number, ok := n.texts[text]; ok || n.count == 0 {
		return number, ok
	}
	parsed, err := strconv.Atoi(text) // which is quicker than ParseInt
	if err != nil {
		return 0, false
	}
	key := int64(parsed)
	if n.integers == nil {
		return int32(key - n.first), n.first <= key && key <= n.first+(n.count-1)
	}
	i, ok := slices.BinarySearch(n.integers, key)
	return int32(i), ok
}

// variables fetches a family's keys, and writes its defaults.
func (c *compiler) variables(ctx context.Context, f *Family, defaults []float64) (*numbering, error) {
	n, variables := &numbering{texts: map[string]int32{}}, f.Scan()
	exprs := append([]*plan.Expr{variables.Factor, variables.Default}, variables.Key...)
	if len(f.Key) != 1 || f.Key[0].Type.Kind != types.KindInt {
		return n, c.query(ctx, variables.Node, exprs, 0, func(row []any) error {
			number, text := row[0].(int64)-f.First, f.keyText(row[2:])
			defaults[number], n.texts[text] = row[1].(float64), int32(number)
			return c.spend(bytesPerValue + int64(len(text)))
		})
	}
	if err := c.spend(8 * f.Table.Count); err != nil {
		return nil, err
	}
	if f.Integers != nil {
		for i := range defaults {
			defaults[i] = f.Default
		}
		n.integers = f.Integers
		n.condense()
		return n, nil
	}
	n.integers = make([]int64, f.Table.Count)
	err := backend.Numbers(ctx, c.session.Backend(), compose.Select(variables.Node, exprs...), func(batch backend.Batch) error {
		keys := &batch.Columns[2]
		for i, factor := range batch.Columns[0].Ints {
			number := factor - f.First
			if defaults[number], n.integers[number] = batch.Columns[1].Floats[i], keys.Ints[i]; keys.Null(i) {
				n.texts[f.keyText([]any{nil})] = int32(number)
			}
		}
		return nil
	})
	n.integers = n.integers[:len(n.integers)-len(n.texts)]
	if null, ok := n.texts[f.keyText([]any{nil})]; err == nil && (ok && int(null) != len(n.integers) || !slices.IsSorted(n.integers)) {
		err = fmt.Errorf("the variables of %s are not numbered in the order of their keys", f.Name)
	}
	n.condense()
	return n, err
}

// condense counts the integers, and drops their list if it has no gaps.
func (n *numbering) condense() {
	if n.count = int64(len(n.integers)); n.count > 0 && n.integers[n.count-1]-n.integers[0] == n.count-1 {
		n.first, n.integers = n.integers[0], nil
	}
}
