package bugs

// This file asks for totals that no fix gives, to see how often the search claims one.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Control asks for a random total within 30% of the right one, with as many decimals. It reports whether a repair was verified
// and not Fitted. The report is nil unless the case's right result is one number, and another can be drawn.
func (b *Bench) Control(ctx context.Context, c Case, random *rand.Rand) (_ *whynot.Report, claimed bool, err error) {
	databases, err := b.database(ctx, c.DB)
	if err != nil {
		return nil, false, err
	}
	rows, err := b.db.SQL(c.Right, databases[0]).Collect(ctx)
	if err != nil || len(rows) != 1 || len(rows[0]) != 1 {
		return nil, false, err
	}
	for _, value := range rows[0] {
		total, isNumber := profile.Number(value)
		_, decimals, _ := strings.Cut(strconv.FormatFloat(total, 'f', -1, 32), ".")
		unit := math.Pow10(min(2, len(decimals)))
		for range 20 {
			other := math.Round(total*(0.7+0.6*random.Float64())*unit) / unit
			if !isNumber || other == total || math.Abs(other-total) > 0.3*math.Abs(total) {
				continue
			}
			report, err := why.Differs(ctx, b.db.SQL(c.Wrong, databases[0]), b.db.SQL("SELECT "+strconv.FormatFloat(other, 'f', -1, 64)+" AS c1", nil))
			if err != nil {
				return nil, false, err
			}
			return report, slices.ContainsFunc(Repairs(report), func(r whynot.Repair) bool { return r.Verified && !r.Fitted }), nil
		}
	}
	return nil, false, nil
}
