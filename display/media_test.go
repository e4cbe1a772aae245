package display_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/wherefore-kernel/wherefore/display"
)

func TestOwnMarkupIsShownAsItIs(t *testing.T) {
	assert.Equal(t, "<u>$x$</u>", render(t, display.HTML("<u>$x$</u>"))["text/html"])
	assert.Equal(t, "*x*", render(t, display.Markdown("*x*"))["text/markdown"])
	assert.Equal(t, `$$x^2 + \$1$$`, render(t, display.LaTeX(`x^2 + \$1`))["text/latex"])
	assert.Equal(t, `Let $x$ be`, render(t, display.LaTeX(`Let $x$ be`))["text/latex"])

	shown := render(t, display.SVG(`<!-- <svg --><svg><text>hi</text></svg>`))
	assert.Equal(t, `<!-- <svg --><svg xmlns="http://www.w3.org/2000/svg"><text>hi</text></svg>`, shown["image/svg+xml"])
	_, words := parse(t, shown).all("img")[0].drawing(t)
	assert.Equal(t, []string{"hi"}, words)
}

func TestImages(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	picture.Set(1, 1, color.NRGBA{R: 200, A: 255})
	decoded := must(png.Decode(bytes.NewReader(must(base64.StdEncoding.DecodeString(render(t, picture)["image/png"])))))
	assert.Equal(t, picture, decoded)

	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, picture, nil))
	assert.Equal(t, map[string]string{"text/plain": "JPEG image, 3 × 2", "image/jpeg": base64.StdEncoding.EncodeToString(file.Bytes())},
		render(t, display.Image(file.Bytes())))

	_, err := display.Render(t.Context(), image.Black)
	assert.ErrorContains(t, err, "more than 50000000 pixels")
}

func TestGonumPlots(t *testing.T) {
	p := plot.New()
	p.Title.Text = "Sales <&>"
	shown := render(t, p)
	assert.Contains(t, shown["image/svg+xml"], "Sales &lt;&amp;&gt;")
	assert.NotEmpty(t, shown["image/png"], "for an untrusted notebook")

	random, points := rand.New(rand.NewPCG(1, 1)), make(plotter.XYs, 1500)
	for i := range points {
		points[i] = plotter.XY{X: random.NormFloat64(), Y: random.NormFloat64()}
	}
	p.Add(must(plotter.NewScatter(points)))
	shown = render(t, p)
	assert.NotEmpty(t, shown["image/png"])
	assert.Empty(t, shown["image/svg+xml"], "too many marks")

	p.Y.Scale = plot.LogScale{}
	_, err := display.Render(t.Context(), p)
	assert.ErrorContains(t, err, "the plot cannot be drawn")
}
