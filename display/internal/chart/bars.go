package chart

import (
	"math"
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
	// Series, from 1, picks the colour of a line. Without one the colour follows the sign.
	Series int
	from   float64 // where it starts, so that Value is where it ends
}

// labelGap parts a label from its bar, and a name from the plot.
const labelGap = 4

// Bars draws bars to either side of zero, the first at the top.
func Bars(x, y string, bars []Bar) ([]byte, error) { return rows{bars: bars}.draw(x, y) }

// Waterfall takes a first and a last total, and between them changes, each of which it starts where the last bar ended. If the changes are
// small beside the totals, it starts the axis at a round number near them, which it returns.
func Waterfall(x string, bars []Bar) (svg []byte, origin float64, err error) {
	bars = slices.Clone(bars)
	last, low, high := len(bars)-1, bars[0].Value, bars[0].Value
	for i := 1; i < last; i++ {
		bars[i].from, bars[i].Value = bars[i-1].Value, bars[i-1].Value+bars[i].Value
		low, high = min(low, bars[i].Value), max(high, bars[i].Value)
	}
	if span := high - low; span > 1e-10*math.Abs(low) && Drawable(span) && (low > 2*span || high < -2*span) {
		step := Step(span, 3)
		if origin = step * math.Floor((low-span/4)/step); high < 0 {
			origin = step * math.Ceil((high+span/4)/step)
		}
	}
	bars[0].from, bars[0].Series, bars[last].from, bars[last].Series = origin, MostLines, origin, MostLines
	svg, err = rows{bars: bars, origin: origin, joined: true}.draw(x, "")
	return svg, origin, err
}

// leftward reports whether a bar's label stands to its left.
func (r rows) leftward(bar Bar) bool { return !r.joined && Drawable(bar.Value) && bar.Value < 0 }

func (r rows) draw(x, y string) ([]byte, error) {
	bars := r.bars
	names, widest := shortened(lists.Map(bars, func(b Bar) string { return b.Name }), 170)
	p := newPlot(x, y)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max, p.Y.Padding = r.origin, r.origin, 0.4-float64(len(bars)), 0.6, widest+2*labelGap
	// A label stands past the end of its bar, or to the right of zero.
	var left, right vg.Length
	for _, bar := range bars {
		if Drawable(bar.Value) {
			p.X.Min, p.X.Max = min(p.X.Min, bar.Value), max(p.X.Max, bar.Value)
		}
		if room := measure(bar.Label) + 2*labelGap; r.leftward(bar) {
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
	r.names, r.edge = names, data.Min.X-labelGap
	p.Add(grid(rule, nil), r)
	p.Draw(area)
	return render(canvas)
}

type rows struct {
	bars   []Bar
	names  []string
	edge   vg.Length // at which the names end
	origin float64
	joined bool // each bar is tied to the next
}

// Plot implements plot.Plotter.
func (r rows) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	zero := toX(r.origin)
	for i, bar := range r.bars {
		start, end, y, fill := zero, zero, toY(-float64(i)), markup.Blue
		if Drawable(bar.Value) && Drawable(bar.from) {
			start, end = toX(bar.from), toX(bar.Value)
		}
		if bar.Series > 0 {
			fill = palette[(bar.Series-1)%MostLines]
		} else if end < start {
			fill = markup.Accent
		}
		align, at := text.XLeft, max(start, end)+labelGap
		if r.leftward(bar) {
			align, at = text.XRight, end-labelGap
		}
		if r.joined && i < len(r.bars)-1 {
			c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.6}, end, y+6, end, toY(-float64(i+1))-6)
		}
		c.FillPolygon(rgb(fill), []vg.Point{{X: start, Y: y - 6}, {X: end, Y: y - 6}, {X: end, Y: y + 6}, {X: start, Y: y + 6}})
		c.FillText(lettering(grey, align), vg.Point{X: at, Y: y}, bar.Label)
		c.FillText(lettering(grey, text.XLeft), vg.Point{X: r.edge - measure(r.names[i]), Y: y}, r.names[i])
	}
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 0.8}, zero, c.Min.Y, zero, c.Max.Y)
}
