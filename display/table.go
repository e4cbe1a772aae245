package display

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// How much of a table is shown.
const (
	previewRows  = 20
	shownColumns = 40
	cellWidth    = 120
)

const (
	muted = "opacity:.65"
	mono  = "font-family:var(--jp-code-font-family,monospace);font-size:var(--jp-code-font-size,13px)"
)

func frame(ctx context.Context, q *engine.Frame) (bundle, error) {
	preview, more, err := (*lazy.Frame)(q).Preview(ctx, previewRows)
	if err != nil {
		return nil, err
	}
	footer := plural(int64(len(preview.Rows)), "row")
	if more {
		footer = fmt.Sprintf("The first %d rows; there are more", previewRows)
	}
	for _, note := range preview.Notes {
		footer += ". " + clip(note, 2*cellWidth)
	}
	return table(preview, footer), nil
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// table shows all the given rows, with a line of text below them.
func table(t lazy.Table, footer string) bundle {
	if hidden := len(t.Columns) - shownColumns; hidden > 0 {
		t.Columns = t.Columns[:shownColumns]
		footer += fmt.Sprintf(". %s not shown", plural(int64(hidden), "more column"))
	}
	return bundle{plainText: tableText(t) + footer, htmlText: tableHTML(t, footer)}
}

// typeset is a cell that brings its own text and markup. It stands on the left unless it is a number.
type typeset struct {
	text, html string
	number     bool
}

// rightAligned reports whether a column holds numbers and no formulas.
func rightAligned(t lazy.Table, i int) bool {
	return t.Columns[i].Type.Numeric() && !slices.ContainsFunc(t.Rows, func(row []any) bool {
		set, ok := row[i].(typeset)
		return ok && !set.number
	})
}

// cell gives a value's text on one line. Text that could be taken for something else is quoted.
func cell(value any, t *types.Type) string {
	if set, ok := value.(typeset); ok {
		return set.text
	}
	text := types.Show(value, t)
	if _, isText := value.(string); isText && (text == "" || text == "NULL" || text != strings.TrimSpace(text)) {
		text = strconv.Quote(text)
	}
	return clip(text, cellWidth)
}

// clip keeps text to one line of at most n characters, and spells out control characters.
func clip(text string, n int) string {
	var b strings.Builder
	for _, r := range text {
		if n--; n < 0 {
			return b.String() + "…"
		}
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func tableText(t lazy.Table) string {
	lines := make([]string, len(t.Rows)+2)
	for i, c := range t.Columns {
		texts := []string{clip(c.Name, cellWidth), ""}
		for _, row := range t.Rows {
			texts = append(texts, cell(row[i], c.Type))
		}
		width := 0
		for _, text := range texts {
			width = max(width, uniseg.StringWidth(text))
		}
		texts[1] = strings.Repeat("-", width)
		for j, text := range texts {
			padding := strings.Repeat(" ", width-uniseg.StringWidth(text))
			if rightAligned(t, i) {
				lines[j] += padding + text + "  "
			} else {
				lines[j] += text + padding + "  "
			}
		}
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// noMath opens a block in which Jupyter does not typeset what stands between dollar signs.
const noMath = `<div class="tex2jax_ignore mathjax_ignore"`

func tableHTML(t lazy.Table, footer string) string {
	align := func(i int) string {
		if rightAligned(t, i) {
			return "text-align:right"
		}
		return "text-align:left"
	}
	var b strings.Builder
	b.WriteString(noMath + `><table style="margin:0"><thead><tr>`)
	for i, c := range t.Columns {
		fmt.Fprintf(&b, `<th style="%s">%s<br><span style="font-weight:normal;%s">%s</span></th>`,
			align(i), escape(clip(c.Name, cellWidth)), muted, escape(c.Type.Brief()))
	}
	b.WriteString("</tr></thead><tbody>")
	for _, row := range t.Rows {
		b.WriteString("\n<tr>")
		for i, c := range t.Columns {
			text := escape(cell(row[i], c.Type))
			if set, ok := row[i].(typeset); ok {
				text = set.html
			} else if row[i] == nil {
				text = `<i style="` + muted + `">NULL</i>`
			}
			fmt.Fprintf(&b, `<td style="%s">%s</td>`, align(i), text)
		}
		b.WriteString("</tr>")
	}
	fmt.Fprintf(&b, "</tbody></table>\n"+`<div style="%s;font-size:12px;margin-top:4px">%s</div></div>`, muted, escape(footer))
	return b.String()
}

// escape makes text safe in HTML. Each dollar sign gets an element of its own, since JupyterLab looks for maths in an
// output whatever its class, but never across elements.
func escape(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "$", "<span>$</span>")
}
