package flat

import (
	"iter"
	"math"
	"math/big"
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

// exactly recounts in rationals.
func exactly(_ int64, monomials iter.Seq2[float64, []Factor]) (float64, Doubt) {
	sum := new(big.Rat)
	for coefficient, factors := range monomials {
		term := new(big.Rat).SetFloat64(coefficient)
		for _, f := range factors {
			term.Mul(term, new(big.Rat).SetFloat64(f.Value))
		}
		sum.Add(sum, term)
	}
	value, _ := sum.Float64()
	return value, Rounded
}

func TestEachWayOfSummingNoticesTermsThatCancel(t *testing.T) {
	for _, monomials := range []int{fewMonomials + 2, leastShared} {
		for _, scale := range []float64{1, 1e-170} {
			// Two large terms cancel at the defaults, and again when both are tripled.
			coefficients, factors := slices.Repeat([]float64{1e-15}, monomials), make([]int32, monomials)
			coefficients[0], coefficients[monomials-1] = 1e9, -1e9
			for i := range factors {
				factors[i] = int32(i + 1)
			}
			p := Polynomials{Starts: []int32{0, int32(monomials)}, Coefficients: coefficients, Factors: [][]int32{factors}}
			e := New(p, slices.Repeat([]float64{scale}, 1+monomials), nil, exactly)
			rest := float64(monomials-2) * 1e-15 * scale
			require.InEpsilon(t, rest, e.Baseline()[0], 1e-12)
			sparse := e.Eval([]Setting{{First: 2, Count: 1, Value: 0}})
			dense := e.Eval([]Setting{{First: 1, Count: int64(monomials), Value: 3 * scale}})
			require.InEpsilon(t, rest-1e-15*scale, e.Value(sparse, 0), 1e-12)
			require.InEpsilon(t, 3*rest, e.Value(dense, 0), 1e-12)
			require.True(t, dense.Dense && !sparse.Dense && dense.Doubt == Rounded && sparse.Doubt == Rounded)
		}
	}
}

func TestEvalAgreesWithAPlainLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const variables, guards = 300, 100
	p, defaults, g := random(r, 20, 400, variables, guards)
	e := New(p, slices.Clone(defaults), []Guards{g}, exactly)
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
	e := New(p, slices.Repeat([]float64{1}, 101), nil, exactly)
	result := e.Eval([]Setting{{First: 1, Count: 1, Value: 0}})
	require.False(t, result.Dense)
	require.Equal(t, 24.75, e.Value(result, 0))
}

func TestSharedFactorsAgreeWithAPlainLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	const variables = 4 * gathered
	var lists [][]int32
	for _, size := range []int{0, 5, leastShared, leastShared + 6, gathered + 3} {
		list := make([]int32, size)
		for i, v := range slices.Sorted(slices.Values(r.Perm(variables / 2)[:size])) {
			list[i] = int32(2*v + 1)
		}
		near := slices.Clone(list) // it differs where no sketch looks
		if size > 0 {
			near[size-2]++
		}
		lists = append(lists, list, near)
	}
	p := Polynomials{Starts: []int32{0}, Factors: make([][]int32, 1)}
	for range 300 {
		for _, factor := range lists[r.IntN(len(lists))] {
			p.Coefficients, p.Factors[0] = append(p.Coefficients, r.NormFloat64()), append(p.Factors[0], factor)
		}
		p.Starts = append(p.Starts, int32(len(p.Coefficients)))
	}
	e := New(p, slices.Repeat([]float64{1}, 1+variables), nil, exactly)
	require.True(t, slices.ContainsFunc(e.pass.tasks, func(t task) bool { return t.shared && t.end-t.start > 1 }))
	for _, count := range []int{variables, 20, variables, variables - 1, 1} {
		values := slices.Repeat([]float64{1}, 1+variables)
		for i := range count {
			values[1+i] = r.NormFloat64()
		}
		result := e.Eval([]Setting{{First: 1, Count: int64(count), Values: values[1 : 1+count]}})
		for i := range len(p.Starts) - 1 {
			want := 0.0
			for m := p.Starts[i]; m < p.Starts[i+1]; m++ {
				want += p.Coefficients[m] * values[p.Factors[0][m]]
			}
			require.InDelta(t, want, e.Value(result, i), 1e-10)
		}
	}
}

func TestDot4AgreesWithThePortableLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	numbers := make([]float64, 200)
	for i := range numbers {
		numbers[i] = float64(r.IntN(200) - 100) // whose sums are exact in any order
	}
	rows := [4][]float64{numbers[1:], numbers[42:], numbers[83:], numbers[120:]}
	for n := range 40 {
		xs := numbers[160:][:n]
		require.Equal(t, dot4Portable(&rows, xs), dot4(&rows, xs))
		require.Equal(t, dot4Portable(&rows, xs)[2], dot(rows[2], xs))
	}
}

func TestFiniteFindsAValueAnywhere(t *testing.T) {
	for _, usual := range []float64{0, 1, math.MaxFloat64} {
		for n := range 40 {
			values := slices.Repeat([]float64{usual}, n)
			require.True(t, Finite(values))
			for i := range values {
				values[i] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[(i+n)%3]
				require.False(t, Finite(values))
				values[i] = usual
			}
		}
	}
}

func TestSortAgreesWithComparing(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	p, owners := Polynomials{Factors: make([][]int32, 2)}, []int32{}
	var want, got [][4]int32
	for m := range int32(500) {
		row := [4]int32{2 * r.Int32N(5), r.Int32N(7), r.Int32N(7), m}
		owners, p.Coefficients, want = append(owners, row[0]), append(p.Coefficients, float64(m)), append(want, row)
		p.Factors[0], p.Factors[1] = append(p.Factors[0], row[1]), append(p.Factors[1], row[2])
	}
	slices.SortFunc(want, func(a, b [4]int32) int { return slices.Compare(a[:], b[:]) })
	p.Sort(owners, 10, 7)
	require.Len(t, p.Starts, 11)
	for i := range int32(10) {
		for m := p.Starts[i]; m < p.Starts[i+1]; m++ {
			got = append(got, [4]int32{i, p.Factors[0][m], p.Factors[1][m], int32(p.Coefficients[m])})
		}
	}
	require.Equal(t, want, got)
}

// The two variables touch more polynomials than a result leaves unsorted, and the later ones first.
func TestAScenarioThatTouchesManyPolynomials(t *testing.T) {
	const count, factors = 600, 40
	p := Polynomials{Starts: []int32{0}, Factors: make([][]int32, 1)}
	for i := range count {
		for _, factor := range []int{1 + i/200, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20} {
			p.Coefficients, p.Factors[0] = append(p.Coefficients, float64(i+1)), append(p.Factors[0], int32(factor))
		}
		p.Starts = append(p.Starts, int32(len(p.Coefficients)))
	}
	e := New(p, slices.Repeat([]float64{1}, factors), nil, nil)
	r := e.Eval([]Setting{{First: 3, Count: 1, Value: 5}, {First: 1, Count: 1, Value: 2}})
	require.Len(t, r.Changed, 400)
	for i := range count {
		require.Equal(t, float64((i+1)*(17+[]int{2, 1, 5}[i/200])), e.Value(r, i))
	}
}
