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

// compared casts text that is compared with a spelt value to that value's type, at any depth. Elsewhere the two meet as text.
func compared(args []*Expr) []*Expr {
	args = slices.Clone(args)
	for _, model := range args {
		if !model.Type.Has((*types.Type).Spelt) {
			continue
		}
		for i, arg := range args {
			if _, constant := textLiteral(arg); !constant {
				args[i] = coerce(arg, speltLike(arg.Type, model.Type))
			}
		}
		break
	}
	return args
}

// speltLike returns t with the spelt types of a model in place of its text. An ENUM compares with text as text.
func speltLike(t, model *types.Type) *types.Type {
	if t != nil && t.Kind == types.KindText && model.Spelt() && !model.Enum() {
		return model
	}
	if t == nil || !t.Nested() || t.Kind != model.Kind {
		return t
	}
	like := *t
	like.Key, like.Elem, like.Fields = speltLike(t.Key, model.Key), speltLike(t.Elem, model.Elem), slices.Clone(t.Fields)
	for i, f := range t.Fields {
		if other, ok := model.Counterpart(t, i); ok {
			like.Fields[i].Type = speltLike(f.Type, other.Type)
		}
	}
	return &like
}

// ofClock is the signature of a function that measures an interval or a time of day.
func ofClock(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 1 && args[0].Type.Equal(types.Time) {
		return args, types.Int, nil
	}
	return fixed(types.Int, types.Interval)(args)
}
