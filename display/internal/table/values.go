package table

// This file sets one value.

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

func textWidth(room markup.Room) int { return room.After(3).For(120, 24) }

// Text gives a value on one line. Text that could be taken for something else is quoted.
func Text(value any, t *types.Type, room markup.Room) string {
	if set, ok := value.(Typeset); ok {
		return set.Text
	}
	return brief(value, t, textWidth(room))
}

// brief gives the start of a value's text, without going through the rest.
func brief(value any, t *types.Type, n int) string {
	if text, ok := value.(string); ok && ambiguous(text) {
		return markup.Clip(strconv.Quote(text), n)
	}
	budget := n
	return markup.Clip(types.Show(start(value, &budget), t), n)
}

func ambiguous(text string) bool {
	return text == "" || text == "NULL" || text != strings.TrimSpace(text) || len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' ||
		strings.ContainsFunc(text, unseen)
}

// unseen reports whether a character passes for a plain space, or for nothing. The wide space and the joiners, which some
// scripts and emoji need, do not count.
func unseen(r rune) bool {
	return r > unicode.MaxASCII && (unicode.Is(unicode.Zs, r) && r != '\u3000' || strings.ContainsRune("\u00ad\u200b\u2060\ufeff", r))
}

// Spelt writes out the characters of some code that pass for a plain space, or for nothing.
func Spelt(code string) string {
	var b strings.Builder
	for _, r := range code {
		if unseen(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// start cuts a list to the members that can begin within some characters.
func start(value any, characters *int) any {
	list, ok := value.([]any)
	if !ok {
		return value
	}
	kept := []any{}
	for _, member := range list {
		if *characters--; *characters < 0 {
			break
		}
		kept = append(kept, start(member, characters))
	}
	return kept
}

// shown is a value as a tree.
type shown struct {
	Key     string
	Text    string
	Quiet   bool // Text is not the data's own: NULL, or quotes around nothing
	Wraps   bool
	Spaced  bool   // runs of spaces must be kept
	Size    string // of a nested value, or of text that is cut
	Folds   bool
	Parts   []shown
	Omitted int
}

var shownHTML = markup.Template[shown](`
	{{define "text"}}
		{{if .Quiet}}<i style="@muted">{{.Text}}</i>
		{{else if .Wraps}}<span style="display:inline-block;vertical-align:top;width:340px;white-space:pre-wrap;overflow-wrap:break-word">
			{{.Text}}{{with .Size}} <i style="@muted">{{.}}</i>{{end}}</span>
		{{else if .Spaced}}<span style="white-space:pre">{{.Text}}</span>
		{{else}}{{.Text}}{{with .Size}} <i style="@muted">{{.}}</i>{{end}}{{end}}
	{{end}}
	{{define "value"}}
		{{if .Folds}}
			<details><summary style="@fold">{{with .Key}}<b>{{.}}</b> {{end}}{{template "text" .}}</summary>
			<div style="@branch;line-height:1.5">
				{{range .Parts}}{{if .Folds}}{{template "value" .}}{{else}}<div>{{template "value" .}}</div>{{end}}{{end}}
				{{with .Omitted}}<i style="@muted">{{.}} more not shown</i>{{end}}
			</div></details>
		{{else}}{{with .Key}}<b>{{.}}</b> {{end}}{{template "text" .}}{{end}}
	{{end}}
	{{template "value" .}}`)

// setter sets the values of one table.
type setter struct {
	room markup.Room
	line int // the most characters on one line of a cell; longer text wraps, and a longer nested value folds
}

func (c setter) html(value any, t *types.Type) markup.HTML {
	if set, ok := value.(Typeset); ok {
		return set.HTML
	}
	return shownHTML(c.unfold(value, t, c.room.For(128, 0)))
}

// unfold shows a value with at most so many parts below it. Each level is served before the next.
func (c setter) unfold(value any, t *types.Type, budget int) shown {
	if value == nil || !t.Nested() {
		width := c.room.After(2).For(280, 24)
		s := shown{Text: brief(value, t, width), Quiet: value == nil || value == ""}
		s.Wraps, s.Spaced = utf8.RuneCountInString(s.Text) > c.line, strings.Contains(s.Text, "  ")
		if text, ok := value.(string); ok && utf8.RuneCountInString(text) > width {
			s.Size = wording.Counted(utf8.RuneCountInString(text), "character")
		}
		return s
	}
	s := shown{Text: brief(value, t, min(c.line, textWidth(c.room)))}
	if !strings.HasSuffix(s.Text, "…") {
		return s
	}
	count, noun, parts := partsOf(value, t)
	s.Text, s.Size = brief(value, t, min(c.line-12, textWidth(c.room))), wording.Counted(count, noun)
	var kept []part
	nested := 0
	for p := range parts {
		if len(kept) == min(budget, 50) {
			break
		}
		if kept = append(kept, p); p.value != nil && p.t.Nested() {
			nested++
		}
	}
	for _, p := range kept {
		below := c.unfold(p.value, p.t, (budget-len(kept))/max(1, nested))
		below.Key = markup.Clip(p.key, 40)
		s.Parts = append(s.Parts, below)
	}
	s.Folds, s.Omitted = len(kept) > 0, count-len(kept)
	return s
}

// part is a field, an entry or a member, which has no key.
type part struct {
	key   string
	value any
	t     *types.Type
}

func partsOf(value any, t *types.Type) (count int, noun string, parts iter.Seq[part]) {
	var at func(i int) part
	switch v := value.(type) {
	case []any:
		count, noun, at = len(v), "member", func(i int) part { return part{"", v[i], t.Elem} }
	case map[string]any:
		count, noun, at = len(t.Fields), "field", func(i int) part { return part{t.Fields[i].Name, v[t.Fields[i].Name], t.Fields[i].Type} }
		if t.Kind == types.KindMap {
			keys := slices.Sorted(maps.Keys(v))
			count, noun, at = len(keys), "key", func(i int) part { return part{keys[i], v[keys[i]], t.Elem} }
		}
	}
	return count, noun, func(yield func(part) bool) {
		for i := 0; i < count && yield(at(i)); i++ {
		}
	}
}
