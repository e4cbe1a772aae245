package pattern_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

// No text may panic the parser or the compiler, and a pattern that parses must read back from its own Text.
func FuzzPattern(f *testing.F) {
	for _, seed := range []string{
		`{a: "x", b: ?}`, `{s.a: > 5 and <= 1e3 or null}`, `{..a: not like 'a%'}`, `{l: [{a: 1}, {b: in (1, 2.5)}, *]}`,
		`{l: count({a: length > 3}) >= 2, "d": "2024-01-31"}`, `{m.k: contains "\n", n: [[]], f: != -0.5}`, `{b: not (true or false)}`,
	} {
		f.Add(seed)
	}
	inner := types.StructOf(types.Field{Name: "a", Type: types.Text}, types.Field{Name: "b", Type: types.DecimalOf(5, 2)})
	var columns []plan.Column
	for name, t := range map[string]*types.Type{
		"a": types.Text, "b": types.Bool, "d": types.Date, "f": types.Float, "i": types.Int, "n": types.Null, "y": types.Bytes,
		"s": inner, "l": types.ListOf(inner), "m": types.MapOf(types.Text, types.ListOf(types.Int)),
	} {
		columns = append(columns, plan.NewColumn(name, t))
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := pattern.Parse(site.Mark{}, text, nil)
		require.NotEmpty(t, tree.String())
		question, err := tree.Compile(columns)
		if err == nil {
			require.Equal(t, types.KindBool, question.Condition.Type.Kind)
		}
		if tree.Err() != nil || len(text) > 200 {
			return
		}
		again := pattern.Parse(site.Mark{}, tree.Text(), nil)
		if again.Err() != nil {
			require.ErrorContains(t, again.Err(), "levels deep", "a path is written out with braces, which count as levels")
			return
		}
		_, errAgain := again.Compile(columns)
		require.Equal(t, err == nil, errAgain == nil, "%s reads back as %s", text, tree.Text())
	})
}
