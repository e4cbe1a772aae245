package plan

// This file has the types whose values Go sees only as text.

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// spelling gives the text that DuckDB writes for the value that it reads from a text, if that is in one of the usual forms. A
// constant of a spelt type always has that text.
func spelling(text string, t *types.Type) (string, bool) {
	switch {
	case t.Kind == types.KindInterval:
		length, ok := types.ParseInterval(text)
		return length.String(), ok
	case t.Equal(types.Time):
		for _, layout := range []string{"15:4:5.999999999", "15:4"} {
			if clock, err := time.Parse(layout, strings.TrimSpace(text)); err == nil && !strings.Contains(text, ",") {
				return clock.Format("15:04:05.999999"), true
			}
		}
	case t.Equal(types.UUID):
		id, err := uuid.Parse(text)
		return id.String(), err == nil && !strings.Contains(text, ":")
	}
	return "", false
}

// compared casts text that is compared with a spelt value to that value's type. Elsewhere the two would meet as text.
func compared(args []*Expr) []*Expr {
	at := slices.IndexFunc(args, func(arg *Expr) bool { return arg.Type.Spelt() && !arg.Type.Enum() })
	if at < 0 {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if _, constant := textLiteral(arg); arg.Type.Kind == types.KindText && !constant {
			args[i] = &Expr{Op: OpCast, Args: []*Expr{arg}, Type: args[at].Type}
		}
	}
	return args
}

// ofClock is the signature of a function that measures an interval or a time of day.
func ofClock(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 1 && args[0].Type.Equal(types.Time) {
		return args, types.Int, nil
	}
	return fixed(types.Int, types.Interval)(args)
}
