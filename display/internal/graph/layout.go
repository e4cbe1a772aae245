package graph

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-graphviz"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/wasmcache"
)

func init() { wasmcache.Restore() }

// Graphviz measures in inches, of which each is so many pixels here.
const inch = 72.0

// layOut places the boxes, and draws the edges.
func (d *Drawing) layOut(ctx context.Context) error {
	placed, err := run(ctx, d.dot())
	if err != nil {
		return err
	}
	// Badges stand to the left of a box, and a tag below it.
	left, below := 1.0, 1
	if slices.ContainsFunc(d.Boxes, func(b *Box) bool { return b.Badges != nil }) {
		left, below = 22, 14
	}
	var edges strings.Builder
	var height float64
	for line := range strings.Lines(placed) {
		words := strings.Fields(line)
		pixels := func(i int) float64 {
			inches, _ := strconv.ParseFloat(words[i], 64)
			return inches * inch
		}
		point := func(i int) [2]float64 {
			return [2]float64{math.Round(left + pixels(i)), math.Round(height - pixels(i+1))}
		}
		switch words[0] {
		case "graph":
			height = pixels(3)
			d.Width, d.Height = int(left+pixels(2))+2, int(height)+1+below
		case "node":
			i, _ := strconv.Atoi(words[1])
			box, centre := d.Boxes[i], point(2)
			box.X, box.Y = int(centre[0])-box.Width/2, int(centre[1])-box.Height/2
			d.Height = max(d.Height, box.Y+18*len(box.Badges))
		case "edge":
			if slices.Contains(words, "invis") {
				continue
			}
			count, _ := strconv.Atoi(words[3])
			for i := range count {
				fmt.Fprintf(&edges, "%s%v %v ", []string{`<path d="M`, "C", ""}[min(i, 2)], point(4 + 2*i)[0], point(4 + 2*i)[1])
			}
			edges.WriteString(`"/>`)
		}
	}
	d.Edges = markup.Image("image/svg+xml", fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d">`+
		`<marker id="a" viewBox="0 0 6 6" refY="3" markerWidth="5" markerHeight="5" orient="auto"><path d="M0 0L6 3L0 6" fill="%s"/></marker>`+
		`<g fill="none" stroke="%[3]s" stroke-width="1.3" marker-end="url(#a)">%s</g></svg>`, d.Width, d.Height, markup.Grey, &edges))
	return nil
}

// dot describes the boxes by their numbers and sizes. The edge from a first input weighs more, which keeps chains straight.
// Unseen edges stack the sources that one chain joins in a column.
func (d *Drawing) dot() string {
	var b strings.Builder
	b.WriteString(`digraph { ranksep=0.33; nodesep=0.36; edge [arrowsize=0.6]; node [shape=box, fixedsize=true, label=""];`)
	chains, beside, placed := map[*Box]int{}, map[int]int{}, map[*Box]bool{}
	for i, box := range d.Boxes {
		if chains[box] = i; len(box.inputs) > 0 {
			chains[box] = chains[box.inputs[0]]
		}
		fmt.Fprintf(&b, "\n%d [width=%.4f, height=%.4f, group=g%d];", i, float64(box.Width)/inch, float64(box.Height)/inch, chains[box])
		for j, input := range box.inputs {
			from := slices.Index(d.Boxes, input)
			fmt.Fprintf(&b, " %d -> %d [weight=%d];", from, i, max(1, 4-3*j))
			if j > 0 && input.Source && !placed[input] {
				if above, ok := beside[chains[box]]; ok && above < from {
					fmt.Fprintf(&b, " %d -> %d [style=invis, weight=1];", above, from)
				}
				beside[chains[box]] = from
			}
			placed[input] = true
		}
	}
	return b.String() + "}"
}

// graphvizLock guards Graphviz, of which the process has one instance.
var graphvizLock sync.Mutex

// run gives the layout in Graphviz's format "plain".
func run(ctx context.Context, dot string) (placed string, err error) {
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
	err = renderer.Render(ctx, parsed, "plain", &out)
	return out.String(), err
}
