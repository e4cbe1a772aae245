// Package telephony makes the data and the queries of the what-if benchmarks: customers on plans make calls. Read
// telephony.go first; the tables are made in data.go.
package telephony

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// Shape is a query for the revenue of the first so many customers, by some keys.
type Shape struct {
	Customers int
	Keys      []string
}

// Monthly is the shape of benchmark 1: 1,536 polynomials.
var Monthly = Shape{Customers: Customers, Keys: []string{"Mo", "Zip % 128 AS Area"}}

// SQL is the query as one would write it by hand, with an expression for the price. Its rows are in canonical order.
func (d Data) SQL(s Shape, price string) string {
	text := fmt.Sprintf("SELECT %s FROM %s JOIN %s USING (Num)",
		strings.Join(append(slices.Clone(s.Keys), "sum(Dur * "+price+") AS Revenue"), ", "), quote.Text(d.Calls), quote.Text(d.Cust))
	if s.Customers < Customers {
		text += fmt.Sprintf(" WHERE Num < %d", s.Customers)
	}
	if len(s.Keys) > 0 {
		text += " GROUP BY ALL ORDER BY ALL"
	}
	return text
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
