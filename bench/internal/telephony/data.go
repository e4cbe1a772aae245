package telephony

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
)

// Customers is the number of customers, each of whom has a variable.
const Customers = 1 << 18

// Calls describes a table of calls.
type Calls struct {
	Each int // for a customer
	// Shuffled stores the same calls in a random order, and not by customer. Each must then be a power of two.
	Shuffled bool
}

// Data is the paths of the tables.
type Data struct{ Cust, Calls string }

// Ensure writes the tables below a folder, unless it has them.
func Ensure(ctx context.Context, dir string, calls Calls) (Data, error) {
	dir, err := filepath.Abs(filepath.Join(dir, "telephony"))
	if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return Data{}, err
	}
	count, name := Customers*calls.Each, fmt.Sprintf("calls-%d", calls.Each)
	numbers := fmt.Sprintf("SELECT range AS i FROM range(%d)", count)
	if calls.Shuffled {
		if count&(count-1) != 0 {
			return Data{}, fmt.Errorf("%d calls cannot be shuffled", count)
		}
		name += "-shuffled"
		// Each round maps the numbers below a power of two onto themselves.
		for _, odd := range []int{0x2c1b3c6d, 0x297a2d39, 0x1b873593} {
			numbers = fmt.Sprintf("SELECT xor(j, j >> 13) AS i FROM (SELECT (i * %d + 1) & %d AS j FROM (%s))", odd, count-1, numbers)
		}
	}
	d := Data{Cust: filepath.Join(dir, "cust.parquet"), Calls: filepath.Join(dir, name+".parquet")}
	return d, errors.Join(
		measure.Store(ctx, d.Cust, fmt.Sprintf("SELECT range AS Num, Num * 7919 %% 41668 AS Zip, (Num %% 8 + 1) / 10 AS Price FROM range(%d)", Customers)),
		measure.Store(ctx, d.Calls, fmt.Sprintf("SELECT Num, k %% 12 AS Mo, (Num * 31 + k * 17) %% 60 + 1 AS Dur "+
			"FROM (SELECT i // %[1]d AS Num, i %% %[1]d AS k FROM (%[2]s))", calls.Each, numbers)))
}
