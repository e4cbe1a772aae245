package jinja

import "strings"

var asComment = strings.NewReplacer("{#", "/*", "#}", "*/", "/", " ", "*", " ")

// Blanked returns a template as text that scans as SQL, with every character in its line and column. An expression becomes a name,
// a statement space, and a comment one of SQL's.
func Blanked(template string) string {
	items, _ := scan(template)
	var b strings.Builder
	at := 0
	for _, it := range items {
		text := template[it.start:it.end]
		if it.opener != "" {
			text = strings.Map(func(r rune) rune {
				if r == '\n' {
					return r
				}
				return ' '
			}, text)
		}
		if it.opener == "{{" {
			text = "_" + text[1:]
		}
		b.WriteString(asComment.Replace(template[at:it.start]) + text)
		at = it.end
	}
	return b.String() + asComment.Replace(template[at:])
}
