// Package telephony makes the data and the queries of the what-if benchmarks: customers on plans make calls.
package telephony

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// Customers is the number of customers, each of whom has a variable.
const Customers = 1 << 18

// Data is the tables for some number of calls a customer.
type Data struct{ cust, calls string }

// Ensure writes the tables into a folder, unless it has them. The calls are stored by customer.
func Ensure(ctx context.Context, db *engine.Session, dir string, calls int) (Data, error) {
	dir, err := filepath.Abs(dir)
	if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return Data{}, err
	}
	d := Data{filepath.Join(dir, "cust.parquet"), filepath.Join(dir, fmt.Sprintf("calls-%d.parquet", calls))}
	if _, err := os.Stat(d.calls); err == nil {
		return d, nil
	}
	numbers, each := make([]struct{ Num int }, Customers), make([]int, calls)
	for i := range numbers {
		numbers[i].Num = i
	}
	for i := range each {
		each[i] = i
	}
	cust := db.From(numbers)
	if err := cust.With("Zip", "Num * 7919 % 41668").With("Price", "(Num % 8 + 1) / 10").Write(ctx, d.cust); err != nil {
		return d, err
	}
	return d, cust.With("each", "$1", each).Explode("each", "k").
		Select("Num", "k % 12 AS Mo", "(Num * 31 + k * 17) % 60 + 1 AS Dur").Write(ctx, d.calls)
}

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
	joined := db.Read(d.calls).Join(priced(db.Read(d.cust).Where("Num < $1", s.Customers)), "Num")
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
