package display

// This file shows what the user has made.

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"html/template"
	"image"
	_ "image/gif"  // for Image
	_ "image/jpeg" // for Image
	"image/png"
	"io"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// HTML is shown as it is, so do not make one of text that you do not trust.
type HTML string

// Markdown is shown as a Markdown cell is.
type Markdown string

// SVG is the text of an SVG image.
type SVG string

// LaTeX is typeset. Text that has no dollar sign, \[, \( or \begin is taken as one formula.
type LaTeX string

// Image is the contents of a PNG, JPEG or GIF file. An image.Image and a gonum *plot.Plot are shown as they are.
type Image []byte

const svgType = "image/svg+xml"

var delimited = regexp.MustCompile(`(^|[^\\])(\$|\\\[|\\\(|\\begin)`)

func latex(text string) bundle {
	if delimited.MatchString(text) {
		return bundle{markup.Plain: text, markup.LaTeX: text}
	}
	return bundle{markup.Plain: text, markup.LaTeX: "$$" + text + "$$"}
}

var imageHTML = markup.Template[template.URL](`<img alt="Image" src="{{.}}" style="max-width:100%"/>`)

// vector also gives an SVG as an img element, since an untrusted notebook shows it in no other form.
func vector(text string) (bundle, error) {
	const namespace = "http://www.w3.org/2000/svg"
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	decoder.Strict = !strings.Contains(text, "<!ENTITY") // the decoder does not read their definitions
	var root *xml.StartElement
	for {
		at := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("the SVG cannot be shown: %w", err)
		}
		if start, ok := token.(xml.StartElement); ok && root == nil {
			if root = &start; !slices.ContainsFunc(start.Attr, func(a xml.Attr) bool { return a.Value == namespace }) {
				text = text[:at] + strings.Replace(text[at:], "<svg", `<svg xmlns="`+namespace+`"`, 1)
			}
		}
	}
	if root == nil || root.Name.Local != "svg" {
		return nil, errors.New("the SVG cannot be shown: it must be one <svg> element")
	}
	return bundle{markup.Plain: "SVG image", svgType: text, markup.Rich: markup.Page(imageHTML(markup.Image(svgType, []byte(text))))}, nil
}

func encoded(data []byte) (bundle, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || !slices.Contains([]string{"png", "jpeg", "gif"}, format) {
		return nil, errors.New("the image cannot be shown: it must be the contents of a PNG, JPEG or GIF file")
	}
	shown := bundle{
		markup.Plain:      fmt.Sprintf("%s image, %d × %d", strings.ToUpper(format), size.Width, size.Height),
		"image/" + format: base64.StdEncoding.EncodeToString(data),
	}
	if format == "gif" { // which nbconvert does not know
		shown[markup.Rich] = markup.Page(imageHTML(markup.Image("image/gif", data)))
	}
	return shown, nil
}

// mostPixels refuses an image without bounds, such as an image.Uniform.
const mostPixels = 50_000_000

func raster(picture image.Image) (bundle, error) {
	if size := picture.Bounds().Size(); float64(size.X)*float64(size.Y) > mostPixels {
		return nil, fmt.Errorf("the image cannot be shown: %d × %d is more than %d pixels", size.X, size.Y, mostPixels)
	}
	var b bytes.Buffer
	if err := png.Encode(&b, picture); err != nil {
		return nil, fmt.Errorf("the image cannot be shown: %w", err)
	}
	return encoded(b.Bytes())
}

// gonum shows a plot as SVG and in pixels, for pages that take no SVG. One with too many marks for that is only in pixels.
func gonum(p *plot.Plot) (shown bundle, err error) {
	defer func() {
		if reason := recover(); reason != nil { // as for a logarithmic axis that reaches zero
			shown, err = nil, fmt.Errorf("the plot cannot be drawn: %v", reason)
		}
	}()
	for _, formats := range [][]string{{"png", "svg"}, {"png"}, {"jpeg"}} {
		shown = bundle{markup.Plain: strings.TrimSuffix("Plot: "+markup.Line(p.Title.Text, 200), ": ")}
		for _, format := range formats {
			canvas, err := p.WriterTo(6*vg.Inch, 3.75*vg.Inch, format)
			if err != nil {
				return nil, err
			}
			var b bytes.Buffer
			if _, err = canvas.WriteTo(&b); err != nil {
				return nil, err
			}
			if format == "svg" {
				shown[svgType] = b.String()
			} else {
				shown["image/"+format] = base64.StdEncoding.EncodeToString(b.Bytes())
			}
		}
		if markup.Size(shown) <= markup.MostBytes {
			break
		}
	}
	return shown, nil
}
