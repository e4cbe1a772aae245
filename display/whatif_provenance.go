package display

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
)

// shownTerms is the most monomials that one polynomial shows.
const shownTerms = 12

// polynomials shows each table of a provenance, and then what is done with them for each scenario.
func polynomials(ctx context.Context, p *provenance.Provenance) (bundle, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	parts := len(p.Model().Parts)
	sheets, err := p.Preview(ctx, max(3, previewRows/parts), shownTerms)
	if err != nil {
		return nil, err
	}
	var texts, markups []string
	for i, sheet := range sheets {
		var notes []string
		if parts > 1 {
			notes = append(notes, "Kept for "+sheet.Name)
		}
		if int64(len(sheet.Rows)) < sheet.Total {
			notes = append(notes, fmt.Sprintf("The first %d of %s", len(sheet.Rows), provenance.Counted(sheet.Total, "row")))
		}
		if i == parts-1 {
			if steps := p.Model().Steps; len(steps) > 0 {
				notes = append(notes, "After evaluation: "+clip(strings.Join(steps, ", "), 400))
			}
			notes = append(notes, p.Summary())
		}
		for _, row := range sheet.Rows {
			for j, value := range row {
				if f, ok := value.(provenance.Formula); ok {
					row[j] = formula(f)
				}
			}
		}
		shown := table(lazy.Table{Columns: sheet.Columns, Rows: sheet.Rows}, strings.Join(notes, ". "))
		texts, markups = append(texts, shown[plainText]), append(markups, shown[htmlText])
	}
	return bundle{plainText: strings.Join(texts, "\n\n"), htmlText: strings.Join(markups, "<br>\n")}, nil
}

// mostPieces bounds a formula whose conditions are very long.
const mostPieces = 200

// formula typesets variables in italics with their keys as subscripts. A line breaks only between terms.
func formula(f provenance.Formula) typeset {
	if f = slices.Clone(f); len(f) > mostPieces {
		f = append(f[:mostPieces], provenance.Piece{Role: provenance.Remark, Text: "…"})
	}
	var b strings.Builder
	for i := range f {
		piece := &f[i]
		piece.Text, piece.Key = clip(piece.Text, 40), clip(piece.Key, 40)
		text := escape(piece.Text)
		switch piece.Role {
		case provenance.Symbol:
			b.WriteString("<i>" + text + "</i>")
			if piece.Key != "" {
				b.WriteString("<sub>" + unbroken(escape(piece.Key)) + "</sub>")
			}
			if piece.Power > 1 {
				fmt.Fprintf(&b, "<sup>%d</sup>", piece.Power)
			}
		case provenance.Remark:
			b.WriteString(`<span style="` + muted + `">` + unbroken(text) + "</span>")
		default:
			if text == " + " || text == " − " {
				text = " " + unbroken(text[1:])
			} else {
				text = unbroken(text)
			}
			b.WriteString(text)
		}
	}
	return typeset{text: f.String(), html: b.String()}
}

// unbroken keeps escaped text on one line, where it has a place at which a browser would break it.
func unbroken(markup string) string {
	if strings.Contains(markup, "-") {
		return `<span style="white-space:nowrap">` + markup + "</span>"
	}
	return strings.ReplaceAll(markup, " ", "\u00a0")
}
