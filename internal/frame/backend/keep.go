package backend

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var lastKept atomic.Int64

// Keep does the part of Backend.Keep that is the same on every engine: it works out the columns, and calls NewKept.
func Keep(root plan.Node, number string, fill func(*source.Kept) error) (*source.Kept, error) {
	columns, err := plan.Result(root)
	if err != nil {
		return nil, err
	}
	if number != "" {
		columns = append(columns, types.Field{Name: number, Type: types.Int})
	}
	return NewKept(columns, fill)
}

// NewKept names a result, and has it released once it is garbage. Fill stores the rows under that name, and sets Count and
// Release. Release must not refer to the Kept, which would then never be garbage.
func NewKept(columns []types.Field, fill func(*source.Kept) error) (*source.Kept, error) {
	kept := &source.Kept{Name: fmt.Sprint("kept_", lastKept.Add(1)), Columns: columns}
	err := fill(kept)
	if kept.Release != nil {
		runtime.AddCleanup(kept, func(release func()) { release() }, kept.Release)
	}
	if err != nil {
		return nil, err
	}
	return kept, nil
}
