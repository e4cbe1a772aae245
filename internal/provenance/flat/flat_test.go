package flat

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// random makes polynomials of degree two over variables, and guards that each test that one variable exceeds another.
func random(r *rand.Rand, polynomials, monomials, variables, guards int) (Polynomials, []float64, Guards) {
	p := Polynomials{Starts: []int32{0}, Factors: make([][]int32, 2)}
	for range polynomials {
		for range r.IntN(monomials) {
			a, b := r.Int32N(int32(1+variables+guards)), r.Int32N(int32(1+variables+guards))
			p.Coefficients = append(p.Coefficients, r.NormFloat64())
			p.Factors[0], p.Factors[1] = append(p.Factors[0], min(a, b)), append(p.Factors[1], max(a, b))
		}
		p.Starts = append(p.Starts, int32(len(p.Coefficients)))
	}
	g := Guards{First: int32(1 + variables), Variables: make([][]int32, 2)}
	for i := range 2 * guards {
		g.Variables[i%2] = append(g.Variables[i%2], 1+r.Int32N(int32(variables)))
	}
	g.Holds = func(i int, values []float64) bool { return values[g.Variables[0][i]] > values[g.Variables[1][i]] }
	return p, slices.Repeat([]float64{1}, 1+variables+guards), g
}

func TestEvalAgreesWithAPlainLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const variables, guards = 300, 100
	p, defaults, g := random(r, 20, 400, variables, guards)
	e := New(p, slices.Clone(defaults), []Guards{g})
	dense := 0
	for range 300 {
		values := slices.Clone(defaults)
		var settings []Setting
		for range r.IntN(8) {
			s := Setting{Count: 1 + r.Int64N(3)*r.Int64N(3)*r.Int64N(8), Value: float64(r.IntN(4))}
			s.First = 1 + r.Int64N(variables-s.Count+1)
			for i := range s.Count {
				if values[s.First+i] = s.Value; s.Count%2 == 0 {
					values[s.First+i] = r.Float64()
					s.Values = append(s.Values, values[s.First+i])
				}
			}
			settings = append(settings, s)
		}
		for i := range guards {
			values[1+variables+i] = number(g.Holds(i, values))
		}
		result := e.Eval(settings)
		dense += int(number(result.Dense))
		for i := range len(p.Starts) - 1 {
			want := 0.0
			for m := p.Starts[i]; m < p.Starts[i+1]; m++ {
				want += p.Coefficients[m] * values[p.Factors[0][m]] * values[p.Factors[1][m]]
			}
			require.InDelta(t, want, e.Value(result, i), 1e-11)
		}
	}
	require.True(t, dense > 20 && dense < 280, "both ways must be tried, and %d of 300 were dense", dense)
}

func TestTakingAwayAHugeTermLeavesTheRestExact(t *testing.T) {
	p := Polynomials{Starts: []int32{0, 100}, Coefficients: slices.Repeat([]float64{0.25}, 100), Factors: [][]int32{make([]int32, 100)}}
	for i := range p.Factors[0] {
		p.Factors[0][i] = int32(i + 1)
	}
	p.Coefficients[0] = 1e20
	e := New(p, slices.Repeat([]float64{1}, 101), nil)
	result := e.Eval([]Setting{{First: 1, Count: 1, Value: 0}})
	require.False(t, result.Dense)
	require.Equal(t, 24.75, e.Value(result, 0))
}
