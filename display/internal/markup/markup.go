// Package markup is what all views share: their templates, their look, and the bound on their size.
//
// Read markup.go first, then style.go. JupyterLab strips an untrusted output of style sheets, inline SVG, scripts and CSS
// variables. So views are plain elements with inline styles, they fold with details elements, and a chart is an image.
// Other viewers strip the inline styles too, so the elements must read without them. For exports that strip more, see spare.go.
package markup

import (
	"encoding/base64"
	"html/template"
	"regexp"
	"strings"
	"sync"
)

// HTML is markup in which all data is escaped.
type HTML = template.HTML

var layout = regexp.MustCompile(`\n\t*`)

// Template returns the function that fills an html/template. In its source, a line break and the tabs after it count
// for nothing, and @name stands for a style of style.go.
func Template[T any](source string) func(T) HTML {
	parsed := sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Parse(styled(layout.ReplaceAllString(source, ""))))
	})
	return func(data T) HTML {
		var b strings.Builder
		if err := parsed().Execute(&b, data); err != nil {
			panic("markup: " + err.Error()) // a fault of the template, since no data can cause one
		}
		return HTML(b.String())
	}
}

var page = Template[[]HTML](`<div class="wherefore tex2jax_ignore mathjax_ignore" style="@page">{{range .}}{{.}}{{end}}</div>`)

var (
	betweenTags = regexp.MustCompile(`>[^<]*[$\\][^<]*`)
	delimiters  = strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`)
)

// Page makes an output of its parts. Each character that can start TeX gets an element of its own, since JupyterLab looks
// for maths in an output whatever its class, but never across elements.
func Page(parts ...HTML) string {
	return betweenTags.ReplaceAllStringFunc(withSpare(string(page(parts))), delimiters.Replace)
}

// Image gives the address under which an img element shows some data.
func Image(mime string, data []byte) template.URL {
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data))
}

// Notes sets small print below a view.
var Notes = Template[[]string](`{{range .}}<div style="@note">{{.}}</div>{{end}}`)
