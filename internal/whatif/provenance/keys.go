package provenance

// This file reads and writes the keys of variables.

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Convert gives a Go value the form of type t, if that loses nothing. Text is read as SQL reads it beside such a value,
// and bytes as Spell writes them.
func Convert(value any, t *types.Type) (any, error) {
	v, from, err := govalue.Of(value)
	if err != nil || v == nil {
		return nil, err
	}
	if text, ok := v.(string); ok {
		if digits, ok := strings.CutPrefix(text, "0x"); ok && t.Kind == types.KindBytes {
			if decoded, err := hex.DecodeString(digits); err == nil {
				return decoded, nil
			}
		}
		if t.Kind == types.KindOther && t.Opaque() {
			return text, nil // only the engine can read it, so it must be as the engine writes it
		}
		parsed, err := plan.ParseLiteral(text, t)
		if err != nil {
			return nil, err
		}
		v, from = parsed.Value, parsed.Type
	}
	switch {
	case from.Numeric() && t.Numeric():
		if number, ok := convertNumber(v, from, t); ok {
			return number, nil
		}
	case from.Temporal() && t.Temporal():
		if moment := v.(time.Time); t.Kind == types.KindTimestamp || moment.Equal(moment.Truncate(24*time.Hour)) {
			return v, nil
		}
	case from.Equal(t):
		return v, nil
	}
	return nil, fmt.Errorf("%s is not a value of type %s", Spell(v, from), t.Brief())
}

func convertNumber(v any, from, to *types.Type) (any, bool) {
	if to.Native == types.Single {
		f, err := strconv.ParseFloat(types.Format(v, from), 32)
		return f, err == nil
	}
	if from.Kind == to.Kind && to.Kind != types.KindDecimal {
		return v, true
	}
	exact, ok := new(big.Rat).SetString(types.Format(v, from))
	if !ok {
		return nil, false
	}
	switch to.Kind {
	case types.KindFloat:
		f, _ := exact.Float64()
		return f, true
	case types.KindInt:
		return exact.Num().Int64(), exact.IsInt() && exact.Num().IsInt64()
	default:
		exact.Mul(exact, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(to.Scale)), nil)))
		return types.NewDecimal(exact.Num(), to.Scale), exact.IsInt() && len(new(big.Int).Abs(exact.Num()).String()) <= to.Precision
	}
}

// Spell writes a scalar so that no other value of its type is spelt the same. Text is quoted only where it could be
// misread.
func Spell(value any, t *types.Type) string {
	if value == 0.0 {
		return "0" // and not -0, which is the same key
	}
	text, isText := value.(string)
	if !isText {
		return types.Format(value, t)
	}
	if text == "" || text == "NULL" || text != strings.TrimSpace(text) || text[0] == '\'' || text[0] == '(' || strings.Contains(text, ",") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

// keyText writes a key as it stands between a variable's brackets.
func (f *Family) keyText(key []any) string {
	if len(key) == 1 {
		return Spell(key[0], f.Key[0].Type)
	}
	parts := make([]string, len(key))
	for i, value := range key {
		parts[i] = Spell(value, f.Key[i].Type)
	}
	return strings.Join(parts, ", ")
}

// VariableName writes the name of the variable that has a key.
func (f *Family) VariableName(key []any) string {
	if len(key) == 0 {
		return f.Name
	}
	return f.Name + "[" + f.keyText(key) + "]"
}

// ConvertKey gives Go values the types of the family's key.
func (f *Family) ConvertKey(values []any) ([]any, error) {
	if len(values) != len(f.Key) {
		return nil, fmt.Errorf("the key of %s has %s, not %d", f.Name, wording.Counted(len(f.Key), "part"), len(values))
	}
	key := make([]any, len(values))
	for i, value := range values {
		var err error
		if key[i], err = Convert(value, f.Key[i].Type); err != nil {
			return nil, fmt.Errorf("in the key of %s: %w", f.Name, err)
		}
	}
	return key, nil
}

// ParseKey reads what keyText writes. A compound key may stand in parentheses, and the text of a simple one may hold
// commas.
func (f *Family) ParseKey(text string) ([]any, error) {
	text = strings.TrimSpace(text)
	compound := len(f.Key) > 1
	if compound && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = text[1 : len(text)-1]
	}
	var values []any
	for more := true; more; {
		part := strings.TrimSpace(text)
		if match := quotedPart.FindStringSubmatch(part); match != nil {
			values = append(values, strings.ReplaceAll(match[1], "''", "'"))
			text, more = part[len(match[0]):], match[2] == ","
			continue
		}
		if more = compound; more {
			part, text, more = strings.Cut(part, ",")
		}
		if part = strings.TrimSpace(part); part == "NULL" {
			values = append(values, nil)
		} else {
			values = append(values, part)
		}
	}
	return f.ConvertKey(values)
}

var quotedPart = regexp.MustCompile(`^'((?:[^']|'')*)'\s*(,|$)`)
