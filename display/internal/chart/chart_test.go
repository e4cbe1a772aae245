package chart

import (
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// level matches the labels of a chart that are not turned on their side.
var level = regexp.MustCompile(`(?s)<text x="([^"]*)" y="([^"]*)" transform="scale\(1, -1\)"\s*style="[^"]*font-size:9.5px[^>]*>(.*?)</text>`)

// requireLegible fails if a label passes an edge or touches another.
func requireLegible(t *testing.T, svg []byte, err error) {
	t.Helper()
	require.NoError(t, err)
	type box struct {
		text           string
		left, right, y float64
	}
	var boxes []box
	for _, m := range level.FindAllStringSubmatch(string(svg), -1) {
		b := box{text: html.UnescapeString(m[3])}
		b.left, _ = strconv.ParseFloat(m[1], 64)
		b.y, _ = strconv.ParseFloat(m[2], 64)
		b.right = b.left + float64(measure(b.text))
		require.True(t, b.left >= 0 && b.right <= width, "%v", b)
		for _, other := range boxes {
			require.False(t, math.Abs(b.y-other.y) < 8 && b.left < other.right+3 && other.left < b.right+3, "%v and %v", b, other)
		}
		boxes = append(boxes, b)
	}
	require.Greater(t, len(boxes), 2)
}

func TestLabelsNeverOverlap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	size := func() float64 { return math.Pow(10, r.Float64()*19-6) }
	for range 50 {
		scale, shift, stem := size(), float64(r.IntN(3))/2, strings.Repeat("Wide name ", r.IntN(7))
		var bars []Bar
		var lines []Line
		for i := range 1 + r.IntN(MostLines) {
			name, value := fmt.Sprint(stem, i), (r.Float64()-shift)*scale
			bars = append(bars, Bar{Name: name, Label: Number(value, 6), Value: value})
			lines = append(lines, Line{Name: name, Measure: strconv.Itoa(i % 2), Values: []float64{value, value * math.Pow(10, float64(r.IntN(3)))}})
		}
		svg, err := Bars("x", "y", bars)
		requireLegible(t, svg, err)
		from := (r.Float64() - shift) * size()
		svg, err = Lines("x", []float64{from, from + math.Abs(from)*r.Float64()*3}, false, lines)
		requireLegible(t, svg, err)
	}
}

func TestLinesOfOneSizeShareAPanel(t *testing.T) {
	line := func(measure string, size float64) Line {
		return Line{Measure: measure, Values: []float64{0, size, math.NaN()}}
	}
	require.Equal(t, [][]int{{0, 2, 3}, {1, 5}, {4}}, panels([]Line{
		line("revenue", 9e6), line("margin", 0.3), line("cost", -4e6), line("revenue", 5e5), line("revenue", 80), line("margin", 0),
	}))
}
