package markup

// This file gives a page its spare form, which is all that a sanitised export shows of it.
//
// nbconvert's sanitiser keeps a dozen tags and no style, and prints every other tag as text. No table, fold or image gets
// through. It does drop comments, and unlike a browser it reads the inside of a style element as markup. So the spare form
// stands in a style element, where browsers ignore it, and ends with the start of a comment that takes the full form away.

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/net/html"
)

// withSpare returns both forms of a page. The export's own style sheet hides the one tag that it prints.
func withSpare(full string) string {
	root, _ := html.Parse(strings.NewReader(full)) // only the reader could fail
	var s spare
	s.children(root)
	return `<span class="lm-Widget lm-mod-hidden"><style type="text/plain"></span>` + s.String() + `<!--</style></span>` + full + `<!---->`
}

// inert escapes text, and also leaves nothing of which a rule of CSS could be made.
var inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "@", "&#64;")

// around has what stands for the start and the end of an element. Any other leaves only its contents.
var around = map[string][2]string{
	"div": {"<div>", "</div>"}, "pre": {"<pre><code>", "</code></pre>"}, "code": {"<code>", "</code>"}, "blockquote": {"<blockquote>", "</blockquote>"},
	"b": {"<b>", "</b>"}, "ins": {"<b>", "</b>"}, "del": {"<b><i>", "</i></b>"}, "i": {"<i>", "</i>"},
	"sub": {"[", "]"}, "sup": {"^", ""}, "br": {"<div></div>", ""},
}

type spare struct{ strings.Builder }

func (s *spare) children(n *html.Node) {
	for child := range n.ChildNodes() {
		s.node(child)
	}
}

func (s *spare) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		s.WriteString(inert.Replace(n.Data))
	case n.Data == "div" && n.FirstChild == nil: // a line or an arrow
	case attribute(n, "class") == "wherefore-number":
		s.WriteString("<b>[" + inert.Replace(textOf(n)) + "]</b>")
	case n.Data == "img":
		s.WriteString("<div><i>" + inert.Replace(attribute(n, "alt")) + " (a sanitised page has no images)</i></div>")
	case n.Data == "table":
		s.WriteString(around["pre"][0] + inert.Replace(columns(n)) + around["pre"][1])
	case n.Data == "details":
		s.fold(n)
	default:
		s.WriteString(around[n.Data][0])
		s.children(n)
		s.WriteString(around[n.Data][1])
	}
}

// fold sets what a fold holds below its summary. It leaves out what a closed fold of the class "wherefore-aside" holds.
func (s *spare) fold(n *html.Node) {
	s.WriteString("<div>")
	s.children(n.FirstChild)
	s.WriteString("</div>")
	if attribute(n, "class") == "wherefore-aside" && !slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "open" }) {
		return
	}
	if last := n.LastChild; last.Data == "blockquote" || last.Data == "pre" { // which stand apart by themselves
		s.node(last)
		return
	}
	s.WriteString("<blockquote>")
	for child := n.FirstChild.NextSibling; child != nil; child = child.NextSibling {
		s.node(child)
	}
	s.WriteString("</blockquote>")
}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

// pageWidth is the most characters in a line of a table. The columns past it go on below.
const pageWidth = 110

// columns sets a table as lines of text.
func columns(table *html.Node) string {
	var rows [][]*html.Node
	heads := 0
	for n := range table.Descendants() {
		if n.Type != html.ElementNode || n.Data != "tr" {
			continue
		}
		var cells []*html.Node
		for cell := range n.ChildNodes() {
			cells = append(cells, cell)
			if span := attribute(cell, "colspan"); len(span) == 1 {
				cells = append(cells, make([]*html.Node, span[0]-'1')...)
			}
		}
		if rows = append(rows, cells); n.Parent.Data == "thead" {
			heads++
		}
	}
	var done []string
	lines, used := make([]string, len(rows)+1), 0
	for i := 0; len(rows) > 0 && i < len(rows[0]); i++ {
		column := aligned(rows, i, heads)
		width := uniseg.StringWidth(column[heads]) + 2
		if used > 0 && used+width > pageWidth {
			done, lines, used = append(append(done, lines...), ""), make([]string, len(lines)), 0
		}
		for j, text := range column {
			lines[j] += text + "  "
		}
		used += width
	}
	done = append(done, lines...)
	for i, line := range done {
		done[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(done, "\n")
}

// aligned gives the cells of a column in one width, with a rule below its heads.
func aligned(rows [][]*html.Node, column, heads int) []string {
	texts, width := make([]string, len(rows)), 0
	for j, row := range rows {
		if row[column] != nil {
			texts[j] = textOf(row[column])
			width = max(width, uniseg.StringWidth(texts[j]))
		}
	}
	for j, text := range texts {
		padding := strings.Repeat(" ", width-uniseg.StringWidth(text))
		if cell := rows[j][column]; cell != nil && strings.Contains(attribute(cell, "style"), "text-align:right") {
			texts[j] = padding + text
		} else {
			texts[j] += padding
		}
	}
	return slices.Insert(texts, heads, strings.Repeat("─", width))
}

// textOf gives a cell on one line. Of a fold it takes the summary.
func textOf(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return n.Data
	case n.Data == "details":
		return textOf(n.FirstChild)
	}
	var b strings.Builder
	for child := range n.ChildNodes() {
		b.WriteString(textOf(child))
	}
	if n.Data == "sub" || n.Data == "sup" {
		return around[n.Data][0] + b.String() + around[n.Data][1]
	}
	return b.String()
}
