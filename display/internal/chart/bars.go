package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// Bar is a signed amount. One that is not Drawable shows only its label.
type Bar struct {
	Name, Label string
	Value       float64
}

// Bars draws bars to either side of zero, the first at the top.
func Bars(x, y string, bars []Bar) ([]byte, error) {
	p := newPlot(x, y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 0, 0.4-float64(len(bars)), 0.6
	var names plot.ConstantTicks
	for i, bar := range bars {
		names = append(names, plot.Tick{Value: -float64(i), Label: markup.Clip(bar.Name, 32)})
		if Drawable(bar.Value) {
			p.X.Min, p.X.Max = min(p.X.Min, bar.Value), max(p.X.Max, bar.Value)
		}
	}
	// A label stands past the end of its bar, or to the right of zero.
	span := p.X.Max - p.X.Min
	if span < 1e-100 {
		span = 1
		p.X.Max = 1
	}
	if p.X.Min < 0 {
		p.X.Min -= span / 5
	}
	if slices.ContainsFunc(bars, func(b Bar) bool { return b.Value >= 0 || !Drawable(b.Value) }) {
		p.X.Max += span / 4
	}
	p.Y.Tick.Marker = names
	p.Add(grid(rule, nil), rows(bars))
	return render(p, vg.Length(50+max(50, 18*len(bars))), 16)
}

type rows []Bar

// Plot implements plot.Plotter.
func (bars rows) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	zero := toX(0)
	for i, bar := range bars {
		end, y := zero, toY(-float64(i))
		if Drawable(bar.Value) {
			end = toX(bar.Value)
		}
		fill, align, gap := markup.Blue, text.XLeft, vg.Length(4)
		if end < zero {
			fill, align, gap = markup.Accent, text.XRight, -4
		}
		c.FillPolygon(rgb(fill), []vg.Point{{X: zero, Y: y - 6}, {X: end, Y: y - 6}, {X: end, Y: y + 6}, {X: zero, Y: y + 6}})
		c.FillText(lettering(grey, align), vg.Point{X: end + gap, Y: y}, bar.Label)
	}
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8}, zero, c.Min.Y, zero, c.Max.Y)
}
