// Package telephony makes the data and the queries of the what-if benchmarks: customers on plans make calls. Read
// telephony.go first; the tables are made in data.go.
package telephony

import (
	"fmt"
	"math"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// Shape is a query for the revenue of the first so many customers, by some keys.
type Shape struct {
	Customers int
	Keys      []string
}

// Plain returns the query with every price times a factor.
func (d Data) Plain(db *engine.Session, s Shape, factor float64) *engine.Frame {
	return d.revenue(db, s, func(cust *engine.Frame) *engine.Frame { return cust.With("Price", "Price * $1", factor) })
}

// Varying returns the query with each price times its customer's variable, of the family c.
func (d Data) Varying(db *engine.Session, s Shape) *engine.Frame {
	return d.revenue(db, s, func(cust *engine.Frame) *engine.Frame {
		return whatif.Parameterize(cust, "Price", "Price * c[Num]", whatif.Defaults{"c": 1})
	})
}

func (d Data) revenue(db *engine.Session, s Shape, priced func(*engine.Frame) *engine.Frame) *engine.Frame {
	joined := db.Read(d.Calls).Join(priced(db.Read(d.Cust).Where("Num < $1", s.Customers)), "Num")
	if len(s.Keys) == 0 {
		return joined.Agg("sum(Dur * Price) AS Revenue")
	}
	return joined.GroupBy(s.Keys...).Agg("sum(Dur * Price) AS Revenue")
}

// Check compares two results of a shape, in their canonical order.
func Check(want, got []engine.Row) error {
	if len(want) != len(got) || len(want) == 0 {
		return fmt.Errorf("%d rows for %d", len(got), len(want))
	}
	for i := range want {
		if a, b := want[i]["Revenue"].(float64), got[i]["Revenue"].(float64); !(math.Abs(a-b) <= 1e-9*a) {
			return fmt.Errorf("%v for %v", got[i], want[i])
		}
	}
	return nil
}
