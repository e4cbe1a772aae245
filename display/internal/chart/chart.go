// Package chart draws line and bar charts as SVG that reads on light and dark pages. Read chart.go first.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/wording"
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

// newPlot returns a plot with no background, and with the family's lettering.
func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = markup.Clip(x, 70), markup.Clip(y, 44)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Tick.Label.Color, axis.Label.TextStyle.Color = grey, grey, grey, grey
		axis.Tick.Label.Font, axis.Label.TextStyle.Font = lettering(grey, 0).Font, lettering(grey, 0).Font
		axis.Label.TextStyle.Font.Size, axis.Label.Padding, axis.Padding, axis.Tick.Length = 10.5, 7, 0, 4
		axis.Tick.Marker = plot.TickerFunc(ticks)
	}
	p.Y.Width, p.Y.Tick.Width, p.Y.Padding = 0, 0, 2
	return p
}

func grid(vertical, horizontal color.Color) *plotter.Grid {
	return &plotter.Grid{Vertical: draw.LineStyle{Color: vertical, Width: 0.6}, Horizontal: draw.LineStyle{Color: horizontal, Width: 0.6}}
}

// Step gives the round number, 1, 2 or 5 times a power of ten, that parts a span into about so many steps.
func Step(span float64, steps int) float64 {
	rough := span / float64(steps)
	power := math.Floor(math.Log10(rough))
	digit := 10
	for _, d := range []int{5, 2, 1} {
		if rough/math.Pow(10, power) < 1.45*float64(d) {
			digit = d
		}
	}
	step, _ := strconv.ParseFloat(fmt.Sprintf("%de%.0f", digit, power), 64)
	return step
}

func ticks(from, to float64) (all []plot.Tick) {
	step := Step(to-from, 6)
	for i := range 20 {
		if value := (math.Ceil(from/step-1e-9) + float64(i)) * step; value <= to+step*1e-9 {
			all = append(all, plot.Tick{Value: min(max(value, from), to), Label: Number(value, 13)})
		}
	}
	return all
}

// Number writes a number to some significant digits, or to its units if that is more, with its thousands set apart.
func Number(value float64, digits int) string {
	if size := math.Abs(value); size >= 1 && size < 1e13 {
		digits = max(digits, int(math.Log10(size))+1)
	}
	short := strconv.FormatFloat(math.Abs(value), 'g', digits, 64)
	if size, _ := strconv.ParseFloat(short, 64); size >= 1e-5 && size < 1e13 {
		_, decimals, _ := strings.Cut(strconv.FormatFloat(size, 'f', -1, 64), ".")
		short = strings.TrimSuffix(wording.Grouped(int64(size))+"."+decimals, ".")
	}
	if value < 0 {
		return "−" + short
	}
	return short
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

// render draws a plot with room on its right for what stands outside its axes.
func render(p *plot.Plot, height, right vg.Length) ([]byte, error) {
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 2, -right, 4, -6))
	var b bytes.Buffer
	_, err := canvas.WriteTo(&b)
	svg := preamble.ReplaceAll(b.Bytes(), []byte("<svg"))
	return typeface.ReplaceAll(svg, []byte("font-family:Helvetica,Arial,sans-serif")), err
}
