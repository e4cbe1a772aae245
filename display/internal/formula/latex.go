package formula

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// symbols spells characters in maths mode. MathJax and LaTeX disagree on escapes inside \text, but agree on these.
var symbols = map[rune]string{
	'\\': `\backslash `, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `{{}^{\wedge}}`, '~': `{\sim}`, '<': `{<}`, '>': `{>}`, '|': `{|}`, '`': `{\grave{\ }\ }`,
	'−': `-`, '·': `\cdot `, '≠': `\neq `, '≤': `\leq `, '≥': `\geq `, '…': `\ldots `,
}

// Text sets any text in maths mode, so that none of it acts as a command.
func Text(text string) string {
	var b strings.Builder
	for text != "" {
		plain := strings.IndexFunc(text, func(r rune) bool { return symbols[r] != "" })
		if plain < 0 {
			plain = len(text)
		}
		if plain > 0 {
			b.WriteString(`\text{` + text[:plain] + "}")
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		b.WriteString(symbols[r])
		text = text[plain+size:]
	}
	return b.String()
}

var (
	letter   = regexp.MustCompile(`^[A-Za-z]$`)
	numeral  = regexp.MustCompile(`^-?[\d.]+$`)
	operator = regexp.MustCompile(`^ ?[-+*/=<>()\[\],−·≠≤≥] ?$`)
)

// LaTeX sets a formula in maths mode, in lines of a page's width.
func LaTeX(f provenance.Formula) string {
	lines, width := []string{""}, 0
	for _, term := range terms(f) {
		length := utf8.RuneCountInString(term.String())
		if width += length; width > 90 && width > length {
			lines, width = append(lines, `\quad {}`), length
		}
		for _, piece := range term {
			lines[len(lines)-1] += pieceLaTeX(piece)
		}
	}
	if len(lines) == 1 {
		return "{" + lines[0] + "}"
	}
	return `\begin{array}[t]{l}` + strings.Join(lines, ` \\ `) + `\end{array}`
}

func pieceLaTeX(piece provenance.Piece) string {
	text := Text(piece.Text)
	switch parts := exponent.FindStringSubmatch(piece.Text); {
	case piece.Role == provenance.Symbol:
		if letter.MatchString(piece.Text) {
			text = piece.Text
		}
		if text = "{" + text + "}"; piece.Key != "" {
			text += "_{" + Text(piece.Key) + "}"
		}
		if piece.Power > 1 {
			text += fmt.Sprintf("^{%d}", piece.Power)
		}
	case piece.Role == provenance.Numeral && parts != nil:
		text = parts[1] + `\times 10^{` + parts[2] + parts[3] + "}"
	case piece.Role == provenance.Numeral && numeral.MatchString(piece.Text):
		text = piece.Text
	case piece.Role == provenance.Sign && operator.MatchString(piece.Text):
		text = piece.Text
		for _, r := range "−·≠≤≥" {
			text = strings.ReplaceAll(text, string(r), symbols[r])
		}
	}
	return text
}

// Array sets rows of cells, which are in maths mode already, below a rule under the first.
func Array(rows [][]string) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, " & ") + ` \\`
	}
	lines[0] += ` \hline`
	return `$$\begin{array}{` + strings.Repeat("l", len(rows[0])) + "}\n" + strings.Join(lines, "\n") + "\n" + `\end{array}$$`
}
