// Package formula typesets polynomials. Read formula.go for HTML, and latex.go for LaTeX.
package formula

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Within cuts a formula whose conditions or names are very long. The remark on its size stays.
func Within(f provenance.Formula, room markup.Room) provenance.Formula {
	if most := room.For(200, 6); len(f) > most {
		remark := provenance.Piece{Role: provenance.Remark, Text: "…"}
		if last := f[len(f)-1]; last.Role == provenance.Remark {
			remark = last
		}
		f = append(f[:most:most], provenance.Piece{Role: provenance.Sign, Text: " "}, remark)
	}
	f = slices.Clone(f)
	texts := markup.Names(lists.Map(f, func(p provenance.Piece) string { return p.Text }), 40)
	keys := markup.Names(lists.Map(f, func(p provenance.Piece) string { return p.Key }), 40)
	for i := range f {
		f[i].Text, f[i].Key = texts[i], keys[i]
	}
	return f
}

// terms splits a formula before each sign that a line may start with. A bracketed condition stays whole unless it is long.
func terms(f provenance.Formula) []provenance.Formula {
	var all []provenance.Formula
	depth := 0
	for _, piece := range f {
		isSign := piece.Role == provenance.Sign
		joins := isSign && slices.Contains([]string{" + ", " − ", " and ", " or ", " / ", ", "}, piece.Text)
		if len(all) == 0 || joins && (depth == 0 && piece.Text != ", " || len(all[len(all)-1].String()) > 50) {
			all = append(all, nil)
		}
		if all[len(all)-1] = append(all[len(all)-1], piece); isSign {
			depth += strings.Count(piece.Text, "[") - strings.Count(piece.Text, "]")
		}
	}
	return all
}

// exponent finds the power of ten in a numeral.
var exponent = regexp.MustCompile(`^(.*)e\+?(-?)0*(\d+)$`)

// run is a piece as the template reads it.
type run struct {
	provenance.Piece
	Symbol, Remark, Open, Close bool
	Ten                         string // a numeral's power of ten
}

var formulaHTML = markup.Template[[][]run](`<div style="@math;white-space:normal;line-height:1.6;min-width:220px">
	{{range $i, $term := .}}{{if $i}} {{end}}<nobr>{{range .}}
		{{if .Symbol}}<i>{{.Text}}</i>
			{{if gt .Power 1}}<sup{{if .Key}} style="display:inline-block;width:0;line-height:0"{{end}}>{{.Power}}</sup>{{end}}
			{{with .Key}}<sub>{{.}}</sub>{{end}}
		{{else if .Remark}}<span style="@muted">{{.Text}}</span>
		{{else if or .Open .Close}}<b style="color:@blue">{{.Text}}</b>
		{{else}}{{.Text}}{{with .Ten}}×10<sup>{{.}}</sup>{{end}}{{end}}
	{{end}}</nobr>{{end}}
</div>`)

// HTML sets variables in italics, with their keys as subscripts. A line breaks only between terms.
func HTML(f provenance.Formula) markup.HTML {
	var lines [][]run
	for _, term := range terms(f) {
		var runs []run
		for i, piece := range term {
			r := run{Piece: piece, Symbol: piece.Role == provenance.Symbol, Remark: piece.Role == provenance.Remark}
			switch parts := exponent.FindStringSubmatch(piece.Text); {
			case piece.Role == provenance.Numeral && parts != nil:
				r.Text, r.Ten = parts[1], strings.Replace(parts[2], "-", "−", 1)+parts[3]
			case piece.Role == provenance.Sign && i == 0 && piece.Text[0] == ' ':
				r.Text = piece.Text[1:]
			case piece.Role == provenance.Sign && piece.Text == "·":
				r.Text = "\u2009·\u2009" // thin spaces
			case piece.Role == provenance.Sign:
				r.Open, r.Close = piece.Text == "[", piece.Text == "]"
			}
			runs = append(runs, r)
		}
		lines = append(lines, runs)
	}
	return formulaHTML(lines)
}
