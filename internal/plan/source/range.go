package source

import "github.com/wherefore-kernel/wherefore/internal/types"

// Range is the integers from 0 up to, but not including, Count. An engine makes them as it goes.
type Range struct{ Count int64 }

// Table returns nothing, since a range has no name.
func (*Range) Table() string { return "" }

// Fields returns the one column.
func (*Range) Fields() []types.Field { return []types.Field{{Name: "id", Type: types.Int}} }
