package plan

// This file has the types whose values Go sees only as text.

import (
	"fmt"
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

// compared is unify for values that are compared, where text takes the type of a spelt value other than an ENUM. Elsewhere the two
// meet as text. Inside nested values DuckDB does now one and now the other, so those are left to its own binder.
func compared(args []*Expr) ([]*Expr, *types.Type, error) {
	if at := slices.IndexFunc(args, func(arg *Expr) bool { return arg.Type.Spelt() && !arg.Type.Enum() }); at >= 0 {
		args = slices.Clone(args)
		for i, arg := range args {
			if _, constant := textLiteral(arg); arg.Type.Kind == types.KindText && !constant {
				args[i] = coerce(arg, args[at].Type)
			}
		}
	}
	unified, t, err := unify(args)
	for _, arg := range args {
		if err == nil && t.Nested() && spelts(arg.Type) > spelts(t) {
			err = fmt.Errorf("%s is %s, and is compared with text inside another value; cast one of them", arg.Describe(), arg.Type)
		}
	}
	return unified, t, err
}

// spelts counts the spelt types inside a type.
func spelts(t *types.Type) (n int) {
	t.Has(func(part *types.Type) bool {
		if part.Spelt() {
			n++
		}
		return false
	})
	return n
}

// ofClock is the signature of a function that measures an interval or a time of day.
func ofClock(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 1 && args[0].Type.Equal(types.Time) {
		return args, types.Int, nil
	}
	return fixed(types.Int, types.Interval)(args)
}
