package source

import "github.com/wherefore-kernel/wherefore/internal/types"

// Kept is a result that an engine holds for later plans, which only that engine can run. The engine frees it when it is
// garbage.
type Kept struct {
	Name    string // what the engine calls it
	Columns []types.Field
	Count   int64 // of rows
	// Release frees it at once. No plan may scan it afterwards.
	Release func()
}

// Table returns nothing, since users never name a kept result.
func (*Kept) Table() string { return "" }

// Fields returns the columns.
func (k *Kept) Fields() []types.Field { return k.Columns }
