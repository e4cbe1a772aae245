package bind

// This file binds now() and its kin. Each is computed from the moment of the action, which its text was given.

import (
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var clocks = map[string]func(time.Time) (*plan.Expr, error){
	"now": instant, "current_timestamp": instant, "get_current_timestamp": instant, "transaction_timestamp": instant,
	"today": clockAs("DATE"), "current_date": clockAs("DATE"),
	"localtimestamp": clockAs("TIMESTAMP"), "current_localtimestamp": clockAs("TIMESTAMP"),
	"localtime": clockAs("TIMESTAMP", "TIME"), "current_localtime": clockAs("TIMESTAMP", "TIME"),
	"current_time": clockAs("TIME WITH TIME ZONE"), "get_current_time": clockAs("TIME WITH TIME ZONE"),
}

func instant(moment time.Time) (*plan.Expr, error) { return plan.Now(moment), nil }

// clockAs casts the moment to each of DuckDB's types in turn.
func clockAs(names ...string) func(time.Time) (*plan.Expr, error) {
	return func(moment time.Time) (*plan.Expr, error) {
		e := plan.Now(moment)
		for _, name := range names {
			t, err := quote.ParseType(name)
			if err != nil {
				return nil, err
			}
			if e, err = plan.WrittenCast(plan.OpCast, e, t); err != nil {
				return nil, err
			}
		}
		return e, nil
	}
}

// sinceNow binds age(x), which measures from midnight, and ago(i).
func (s *Scope) sinceNow(name string, e *syntax.Expr) (*plan.Expr, error) {
	arg, err := s.Expr(e.Children[0])
	if err != nil {
		return nil, err
	}
	if name == "ago" {
		if arg, err = plan.WrittenCast(plan.OpCast, arg, types.Interval); err != nil {
			return nil, err
		}
		return apply("-", plan.Now(e.Now), arg)
	}
	midnight := plan.Now(e.Now.UTC().Truncate(24 * time.Hour))
	if arg.Type.Native != types.Zoned {
		midnight, _ = plan.Cast(midnight, types.Timestamp) // one timestamp casts to the other
	}
	return builtin.Call(name, midnight, arg)
}
