package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// Line is a value for each point. It has a gap where a value is not Drawable.
type Line struct {
	Name   string
	Values []float64
	// Unjoined draws only a glyph at each point.
	Unjoined bool
}

// MostLines is the most lines in one chart.
const MostLines = 8

var (
	palette = [MostLines]string{markup.Blue, markup.Accent, "#1d9470", "#b05fb8", "#a07d0c", "#d6496f", "#2293a8", "#7b7f85"}
	glyphs  = [MostLines]draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{},
		draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.PlusGlyph{},
	}
)

// Lines draws lines over the same points. Each has a colour, a glyph, and its name at its end. At least one value must be
// Drawable, and all the points.
func Lines(x, y string, points []float64, lines []Line) ([]byte, error) {
	p := newPlot(x, y)
	p.X.Min, p.X.Max = slices.Min(points), slices.Max(points)
	var right vg.Length
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i].Name = markup.Clip(line.Name, 28)
		right = max(right, lettering(grey, 0).Width(lines[i].Name))
		for _, value := range line.Values {
			if Drawable(value) {
				p.Y.Min, p.Y.Max = min(p.Y.Min, value), max(p.Y.Max, value)
			}
		}
	}
	widen(&p.X, 0.015)
	widen(&p.Y, 0.06)
	p.Add(grid(nil, rule), strokes{points, lines})
	return render(p, 250, right+26)
}

type strokes struct {
	points []float64
	lines  []Line
}

// Plot implements plot.Plotter.
func (s strokes) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	type name struct {
		line int
		y    vg.Length
	}
	var names []name
	glyph := func(i int) draw.GlyphStyle {
		return draw.GlyphStyle{Color: rgb(palette[i]), Radius: 2.4, Shape: glyphs[i]}
	}
	for i, line := range s.lines {
		var stretch []vg.Point
		var end vg.Point
		drawable := func(j int) bool { return j >= 0 && j < len(line.Values) && Drawable(line.Values[j]) }
		for j, value := range line.Values {
			if !drawable(j) {
				continue
			}
			at := vg.Point{X: toX(s.points[j]), Y: toY(value)}
			if stretch = append(stretch, at); at.X >= end.X {
				end = at
			}
			if line.Unjoined || j%(len(s.points)/16+1) == 0 || !drawable(j-1) || !drawable(j+1) {
				c.DrawGlyphNoClip(glyph(i), at)
			}
			if !line.Unjoined && !drawable(j+1) {
				c.StrokeLines(draw.LineStyle{Color: rgb(palette[i]), Width: 1.5}, stretch)
				stretch = nil
			}
		}
		names = append(names, name{i, max(end.Y, c.Min.Y)})
	}
	// Names that would overlap move up, and then down again from the top.
	const apart = 12
	slices.SortStableFunc(names, func(a, b name) int { return cmp.Compare(a.y, b.y) })
	for i := 1; i < len(names); i++ {
		names[i].y = max(names[i].y, names[i-1].y+apart)
	}
	top := c.Max.Y
	for _, n := range slices.Backward(names) {
		y := min(n.y, top)
		c.DrawGlyphNoClip(glyph(n.line), vg.Point{X: c.Max.X + 11, Y: y})
		c.FillText(lettering(rgb(palette[n.line]), text.XLeft), vg.Point{X: c.Max.X + 18, Y: y}, s.lines[n.line].Name)
		top = y - apart
	}
}
