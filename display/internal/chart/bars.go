package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// Bar is a signed amount. One that is not Drawable shows only its label.
type Bar struct {
	Name, Label string
	Value       float64
}

// labelGap parts a label from its bar, and a name from the plot.
const labelGap = 4

// Bars draws bars to either side of zero, the first at the top.
func Bars(x, y string, bars []Bar) ([]byte, error) {
	names, widest := shortened(lists.Map(bars, func(b Bar) string { return b.Name }), 170)
	p := newPlot(x, y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max, p.Y.Padding = 0, 0, 0.4-float64(len(bars)), 0.6, widest+2*labelGap
	// A label stands past the end of its bar, or to the right of zero.
	var left, right vg.Length
	for _, bar := range bars {
		if Drawable(bar.Value) {
			p.X.Min, p.X.Max = min(p.X.Min, bar.Value), max(p.X.Max, bar.Value)
		}
		if room := measure(bar.Label) + 2*labelGap; Drawable(bar.Value) && bar.Value < 0 {
			left = max(left, room)
		} else {
			right = max(right, room)
		}
	}
	if p.X.Max-p.X.Min < 1e-100 {
		p.X.Max = 1
	}
	canvas, area := sheet(vg.Length(50+max(50, 18*len(bars))), 0, 16)
	data := p.DataCanvas(area)
	perPoint := (p.X.Max - p.X.Min) / float64(max(data.Size().X-left-right, 20))
	p.X.Min, p.X.Max = p.X.Min-float64(left)*perPoint, p.X.Max+float64(right)*perPoint
	// A tick whose label would pass an end of the axis is left out, since it would take room from the bars' labels.
	toX, _ := p.Transforms(&data)
	p.X.Tick.Marker = slices.DeleteFunc(spacedTicks(p, area, false), func(t plot.Tick) bool {
		return t.Value != 0 && (toX(t.Value)-measure(t.Label)/2 < data.Min.X || toX(t.Value)+measure(t.Label)/2 > data.Max.X)
	})
	p.Add(grid(rule, nil), rows{bars, names, data.Min.X - labelGap})
	p.Draw(area)
	return render(canvas)
}

type rows struct {
	bars  []Bar
	names []string
	edge  vg.Length // at which the names end
}

// Plot implements plot.Plotter.
func (r rows) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	zero := toX(0)
	for i, bar := range r.bars {
		end, y := zero, toY(-float64(i))
		if Drawable(bar.Value) {
			end = toX(bar.Value)
		}
		fill, align, gap := markup.Blue, text.XLeft, vg.Length(labelGap)
		if Drawable(bar.Value) && bar.Value < 0 {
			fill, align, gap = markup.Accent, text.XRight, -labelGap
		}
		c.FillPolygon(rgb(fill), []vg.Point{{X: zero, Y: y - 6}, {X: end, Y: y - 6}, {X: end, Y: y + 6}, {X: zero, Y: y + 6}})
		c.FillText(lettering(grey, align), vg.Point{X: end + gap, Y: y}, bar.Label)
		c.FillText(lettering(grey, text.XLeft), vg.Point{X: r.edge - measure(r.names[i]), Y: y}, r.names[i])
	}
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8}, zero, c.Min.Y, zero, c.Max.Y)
}
