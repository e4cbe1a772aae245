package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// notes collects judgements. One that holds for several columns is said once, with their names.
type notes struct {
	texts   []string
	columns map[string][]string // by text
}

func (n *notes) add(format string, args ...any) { n.about("", format, args...) }

func (n *notes) about(column, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if n.columns == nil {
		n.columns = map[string][]string{}
	}
	names, known := n.columns[text]
	if !known {
		n.texts = append(n.texts, text)
	}
	if column != "" && !slices.Contains(names, column) {
		names = append(names, column)
	}
	n.columns[text] = names
}

func (n *notes) list() []string {
	var list []string
	for _, text := range n.texts {
		if names := n.columns[text]; len(names) > 0 {
			text = some(names) + ": " + text
		}
		list = append(list, text)
	}
	return list
}

// some lists the first few names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// excerpt quotes the start of a value.
func excerpt(text string) string { return strconv.Quote(clipped(text, 60)) }

// clipped keeps at most this many characters of a text, which may be huge.
func clipped(text string, most int) string {
	if runes := []rune(text[:min(len(text), utf8.UTFMax*(most+1))]); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
