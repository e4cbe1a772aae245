package chart

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// Line is a value for each point. It has a gap where a value is not Drawable.
type Line struct {
	// Name says both what the line measures and for which row. The Row, if any, is enough among lines of one Measure.
	Name, Measure, Row string
	Values             []float64
	// Unjoined draws only a glyph at each point.
	Unjoined bool
	// Keys is set if the values are no amounts.
	Keys bool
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

// Lines draws lines over the same points, which may be keys. Each has a colour, a glyph, and its name at its end. Lines of very
// different sizes get panels of their own, one above another. At least one value must be Drawable, and all the points.
func Lines(x string, points []float64, keys bool, lines []Line) ([]byte, error) {
	groups := panels(lines)
	titles, names := make([]string, len(groups)), make([]string, len(lines))
	for g, group := range groups {
		var measures []string
		for _, i := range group {
			if !slices.Contains(measures, lines[i].Measure) {
				measures = append(measures, lines[i].Measure)
			}
		}
		titles[g] = strings.Join(measures, ", ")
		for _, i := range group {
			if names[i] = lines[i].Name; len(measures) == 1 && lines[i].Row != "" {
				names[i] = lines[i].Row
			}
		}
	}
	names, widest := shortened(names, 135)

	height, steps := vg.Length(250), 6
	if len(groups) > 1 {
		tallest := len(slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) }))
		height, steps, titles = vg.Length(30+len(groups)*max(120, 50+namesApart*tallest)), 4, markup.Names(titles, 48)
	}
	canvas, area := sheet(height, 0, widest+26)
	plots := make([][]*plot.Plot, len(groups))
	var foot plot.ConstantTicks // of the narrowest panel, to which the others are aligned
	var widestTick vg.Length
	for g, group := range groups {
		p := newPlot(x, titles[g])
		if len(groups) > 1 {
			p.Title.Text, p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = titles[g], p.Y.Label.TextStyle.Font, grey, 2
			if p.Y.Label.Text = ""; g < len(groups)-1 {
				p.X.Label.Text = ""
			}
		}
		p.X.Min, p.X.Max = slices.Min(points), slices.Max(points)
		for _, i := range group {
			for _, value := range lines[i].Values {
				if Drawable(value) {
					p.Y.Min, p.Y.Max = min(p.Y.Min, value), max(p.Y.Max, value)
				}
			}
		}
		widen(&p.X, 0.015)
		widen(&p.Y, 0.06)
		side := ticks(p.Y, steps, !slices.ContainsFunc(group, func(i int) bool { return !lines[i].Keys }))
		p.Y.Tick.Marker = side
		for _, tick := range side {
			if measure(tick.Label) > widestTick {
				widestTick, foot = measure(tick.Label), spacedTicks(p, area, keys)
			}
		}
		p.Add(grid(nil, rule), strokes{points, lines, names, group})
		plots[g] = []*plot.Plot{p}
	}
	for _, row := range plots {
		row[0].X.Tick.Marker = foot
	}
	for g, row := range plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 10}, area) {
		plots[g][0].Draw(row[0])
	}
	return render(canvas)
}

// namesApart is the least distance between the names of two lines.
const namesApart = 12

// strokes draws those of some lines that are in one panel.
type strokes struct {
	points []float64
	lines  []Line
	names  []string
	panel  []int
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
	for _, i := range s.panel {
		line := s.lines[i]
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
	slices.SortStableFunc(names, func(a, b name) int { return cmp.Compare(a.y, b.y) })
	for i := 1; i < len(names); i++ {
		names[i].y = max(names[i].y, names[i-1].y+namesApart)
	}
	top := c.Max.Y
	for _, n := range slices.Backward(names) {
		y := min(n.y, top)
		c.DrawGlyphNoClip(glyph(n.line), vg.Point{X: c.Max.X + 11, Y: y})
		c.FillText(lettering(rgb(palette[n.line]), text.XLeft), vg.Point{X: c.Max.X + 18, Y: y}, s.names[n.line])
		top = y - namesApart
	}
}
