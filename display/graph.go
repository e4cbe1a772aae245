package display

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/goccy/go-graphviz"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// accent marks the operators at fault. It is legible on light and on dark pages, and is never the only sign.
const accent = "#d95f02"

// The room for an operator's text in its box.
const (
	labelWidth = 36
	labelLines = 4
)

func planGraph(ctx context.Context, p engine.Plan) (bundle, error) {
	image, err := graph(ctx, plan.Graph(p), nil)
	return bundle{plainText: p.String(), htmlText: image}, err
}

// graph draws the operators from the inputs down to the result. Marks gives a caption for those at fault.
func graph(ctx context.Context, g plan.Graph, marks map[int]string) (string, error) {
	var dot strings.Builder
	dot.WriteString(`digraph { bgcolor=transparent; ranksep=0.24; nodesep=0.25; edge [arrowsize=0.6, color="#888888"];
		node [shape=box, style="rounded,filled", fillcolor="#fafafa", color="#888888", fontname=Courier, fontsize=10,
			margin="0.12,0.06", height=0.3];`)
	for _, op := range g.Operators() {
		label := fmt.Sprintf("<B>%d %s</B>", op.ID, op.Name())
		if position := place(op); position != "" {
			label += `<FONT COLOR="#666666">&nbsp;· ` + html.EscapeString(clip(position, labelWidth)) + "</FONT>"
		}
		label += `<BR ALIGN="LEFT"/>`
		for _, line := range wrap(op.Text) {
			label += html.EscapeString(line) + `<BR ALIGN="LEFT"/>`
		}
		style := ""
		if mark, ok := marks[op.ID]; ok {
			label += fmt.Sprintf(`<FONT COLOR="%s"><B>%s</B></FONT><BR ALIGN="LEFT"/>`, accent, mark)
			style = fmt.Sprintf(`, color="%s", fillcolor="#fff1e6", penwidth=2.5`, accent)
		}
		// Graphviz reads a backslash as the start of an escape of its own, even in a label of markup.
		fmt.Fprintf(&dot, "\nn%d [label=<%s>%s];", op.ID, strings.ReplaceAll(label, `\`, `\\`), style)
		for _, input := range op.Inputs {
			fmt.Fprintf(&dot, " n%d -> n%d;", input, op.ID)
		}
	}
	svg, err := layOut(ctx, dot.String()+"}")
	if err != nil {
		return "", fmt.Errorf("drawing the query's graph: %w", err)
	}
	// As an image, the graph shows in an untrusted notebook too, where Jupyter strips inline SVG.
	svg = clutter.ReplaceAllString(svg[strings.Index(svg, "<svg"):], "")
	return `<img alt="The query's operators" style="max-width:100%" src="data:image/svg+xml;base64,` +
		base64.StdEncoding.EncodeToString([]byte(svg)) + `"/>`, nil
}

// place says where an operator was written.
func place(op plan.Operator) string {
	if line, _ := lazy.PlaceInSQL(op.Origin); line > 0 {
		return fmt.Sprintf("SQL line %d", line)
	}
	return op.Position.String()
}

// clutter is what only adds to an image's size: ids, tooltips and comments.
var clutter = regexp.MustCompile(`(?s)<!--.*?-->\n?|<title>.*?</title>\n?| id="[a-z]+\d+"`)

// wrap breaks text into lines at its spaces.
func wrap(text string) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		word = clip(word, labelWidth)
		last := len(lines) - 1
		switch {
		case last >= 0 && len([]rune(lines[last]+word)) < labelWidth:
			lines[last] += " " + word
		case len(lines) == labelLines:
			lines[last] += " …"
			return lines
		default:
			lines = append(lines, word)
		}
	}
	return lines
}

// graphvizLock guards Graphviz, of which the process has one instance.
var graphvizLock sync.Mutex

func layOut(ctx context.Context, dot string) (svg string, err error) {
	graphvizLock.Lock()
	defer graphvizLock.Unlock()
	ctx = context.WithoutCancel(ctx) // a layout cut short would leave that instance broken
	renderer, err := graphviz.New(ctx)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, renderer.Close()) }()
	parsed, err := graphviz.ParseBytes([]byte(dot))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, parsed.Close()) }()
	var out bytes.Buffer
	err = renderer.Render(ctx, parsed, graphviz.SVG, &out)
	return out.String(), err
}
