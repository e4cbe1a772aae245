package display_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// open returns an embedded session that ends with the test.
var open = testengine.Embedded

// must takes the results of a call that cannot fail but for a fault in the product.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// render also checks the size that a notebook would take for the output.
func render(t *testing.T, value any) map[string]string {
	t.Helper()
	shown, err := display.Render(t.Context(), value)
	require.NoError(t, err)
	require.NotEmpty(t, shown["text/plain"])
	lines := map[string][]string{}
	for mime, text := range shown {
		lines[mime] = strings.SplitAfter(text, "\n")
	}
	var stored strings.Builder
	encoder := json.NewEncoder(&stored)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("     ", " ")
	require.NoError(t, encoder.Encode(lines))
	require.Less(t, stored.Len(), 200_000)
	return shown
}

func explain(t *testing.T, q *engine.Frame, pattern string, opts ...whynot.Option) *whynot.Report {
	return must(whynot.Explain(t.Context(), q, whynot.Pattern(pattern), opts...))
}

func prices(t *testing.T, rows ...engine.Row) *engine.Frame {
	return whatif.Parameterize(open(t).From(rows), "price", "price * p[item]", whatif.Defaults{"p": 1})
}

func provision(t *testing.T, q *engine.Frame) *whatif.Provenance {
	return must(whatif.Provision(t.Context(), q))
}

// element is a part of an output, as a browser parses it.
type element struct{ *html.Node }

func page(t *testing.T, value any) element {
	t.Helper()
	return parse(t, render(t, value))
}

func parse(t *testing.T, shown map[string]string) element {
	t.Helper()
	require.NotEmpty(t, shown["text/html"])
	return element{must(html.Parse(strings.NewReader(shown["text/html"])))}
}

// exported gives what nbconvert's sanitiser leaves of an output to be seen. That reads a style element's text as markup.
func exported(t *testing.T, shown map[string]string) element {
	t.Helper()
	rest, ok := strings.CutPrefix(shown["text/html"], `<span class="lm-Widget lm-mod-hidden"><style type="text/plain"></span>`)
	require.True(t, ok)
	root := element{must(html.Parse(strings.NewReader(rest)))}
	for n := range root.all("body")[0].Descendants() {
		if n.Type == html.ElementNode {
			require.Contains(t, strings.Fields("b blockquote code div i pre span"), n.Data, "the sanitiser would print this tag")
			require.Empty(t, n.Attr)
		}
	}
	return root
}

func (e element) attribute(name string) string {
	if i := slices.IndexFunc(e.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return e.Attr[i].Val
	}
	return ""
}

// all finds the elements of a tag, or with a dot in front of a class.
func (e element) all(selector string) (found []element) {
	for n := range e.Descendants() {
		if n.Type == html.ElementNode && (n.Data == selector || "."+(element{n}).attribute("class") == selector) {
			found = append(found, element{n})
		}
	}
	return found
}

// verbatim is the element's text with its own white space. It leaves out the spare form, as a browser does.
func (e element) verbatim() string {
	var b strings.Builder
	for n := range e.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "style" {
			b.WriteString(n.Data)
		}
	}
	return b.String()
}

func (e element) text() string { return strings.Join(strings.Fields(e.verbatim()), " ") }

func texts(elements []element) (all []string) {
	for _, e := range elements {
		all = append(all, e.text())
	}
	return all
}

// drawing parses an SVG image, and gives its elements' names and its pieces of text.
func (e element) drawing(t *testing.T) (names, words []string) {
	t.Helper()
	encoded, ok := strings.CutPrefix(e.attribute("src"), "data:image/svg+xml;base64,")
	require.True(t, ok)
	for decoder := xml.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return names, words
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			names = append(names, token.Name.Local)
		case xml.CharData:
			if word := strings.TrimSpace(string(token)); word != "" {
				words = append(words, word)
			}
		}
	}
}
