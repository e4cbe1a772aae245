// Package chart draws line and bar charts as SVG that reads on light and dark pages. Read chart.go first.
package chart

import (
	"bytes"
	"image/color"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// width is that of every chart, in points.
const width = 500

var (
	grey = rgb(markup.Grey)
	rule = color.NRGBA{R: 128, G: 128, B: 128, A: 56}
)

func rgb(hex string) color.Color {
	n, _ := strconv.ParseUint(hex[1:], 16, 32)
	return color.NRGBA{R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n), A: 255}
}

// Drawable reports whether a value has a place on an axis.
func Drawable(value float64) bool { return math.Abs(value) < 1e100 }

func lettering(c color.Color, x text.XAlignment) text.Style {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9.5}
	return text.Style{Color: c, Font: sans, XAlign: x, YAlign: -0.36, Handler: plot.DefaultTextHandler}
}

// measure gives the width of a label. The typeface lacks the wide characters of East Asia, each of which is a square.
func measure(label string) (width vg.Length) {
	style := lettering(grey, 0)
	narrow := strings.Map(func(r rune) rune {
		if uniseg.StringWidth(string(r)) < 2 {
			return r
		}
		width += style.Font.Size
		return -1
	}, label)
	return width + style.Width(narrow)
}

// shortened cuts names so that they can still be told apart, and gives the width of the widest, which is about the most.
func shortened(names []string, most vg.Length) (short []string, widest vg.Length) {
	for n := 40; n == 40 || widest > most && n >= 12; n -= 2 {
		short, widest = markup.Names(names, n), 0
		for _, name := range short {
			widest = max(widest, measure(name))
		}
	}
	return short, min(widest, width/2)
}

// newPlot returns a plot with no background, and with the family's lettering.
func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = markup.Name(x, 56), markup.Name(y, 40)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Tick.Label.Color, axis.Label.TextStyle.Color = grey, grey, grey, grey
		axis.Tick.Label.Font, axis.Label.TextStyle.Font = lettering(grey, 0).Font, lettering(grey, 0).Font
		axis.Label.TextStyle.Font.Size, axis.Label.Padding, axis.Padding, axis.Tick.Length = 10.5, 7, 0, 4
		axis.Tick.Marker = plot.ConstantTicks{}
	}
	p.Y.Width, p.Y.Tick.Width, p.Y.Padding = 0, 0, 2
	return p
}

func grid(vertical, horizontal color.Color) *plotter.Grid {
	return &plotter.Grid{Vertical: draw.LineStyle{Color: vertical, Width: 0.6}, Horizontal: draw.LineStyle{Color: horizontal, Width: 0.6}}
}

// widen gives an axis a margin, and some length if all its values are one.
func widen(axis *plot.Axis, share float64) {
	margin := (axis.Max - axis.Min) * share
	if size := math.Abs(axis.Max); axis.Max-axis.Min <= max(size*1e-12, 1e-100) {
		margin = max(size/10, 1e-9)
	}
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
}

var (
	preamble = regexp.MustCompile(`(?s)^.*?<svg`)
	// A reader's machine may lack the typeface in which the text was measured, but has one with the same measures.
	typeface = regexp.MustCompile(`font-family:[^;]*;font-variant:normal;font-weight:normal;font-style:normal`)
)

// sheet returns a canvas, and the area of it for plots, which leaves room on either side for what stands outside their axes.
func sheet(height, left, right vg.Length) (*vgsvg.Canvas, draw.Canvas) {
	canvas := vgsvg.New(width, height)
	return canvas, draw.Crop(draw.New(canvas), left+2, -right, 4, -6)
}

func render(canvas *vgsvg.Canvas) ([]byte, error) {
	var b bytes.Buffer
	_, err := canvas.WriteTo(&b)
	svg := preamble.ReplaceAll(b.Bytes(), []byte("<svg"))
	return typeface.ReplaceAll(svg, []byte("font-family:Helvetica,Arial,sans-serif")), err
}
