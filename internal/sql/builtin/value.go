package builtin

// This file computes constants.

import (
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// values remembers recent constants, as answers does types.
var values, _ = lru.New[string, any](1024) // fails only for a size below 1

// Value computes an expression that reads nothing. It is for integers, floats, booleans, text and lists of those, which the
// driver gives as the plan has them.
func Value(e *plan.Expr) (any, error) {
	if len(e.Reads()) > 0 || e.Has(func(part *plan.Expr) bool { return varies(part) && part.Op != plan.OpNow }) {
		return nil, errors.New("a constant is needed here")
	}
	query := "SELECT " + ducksql.Dialect{}.Expr(e, func(_ plan.ID, name string) string { return quote.Name(name) })
	value, known := values.Get(query)
	if known {
		return value, nil
	}
	db, err := database()
	if err != nil {
		return nil, err
	}
	if err := db.QueryRow(query).Scan(&value); err != nil {
		return nil, reworded(err)
	}
	if len(query) <= largestKept {
		values.Add(query, value)
	}
	return value, nil
}
