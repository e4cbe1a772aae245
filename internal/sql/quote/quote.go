// Package quote is the one place where users' names, text and types become DuckDB SQL, which is also the language of
// expressions. Read quote.go first, then value.go and types.go.
package quote

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// Name quotes an identifier.
func Name(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Text quotes a string. A NUL byte would end the statement, so it is spelt as a call.
func Text(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Texts quotes strings, with commas between them.
func Texts(texts []string) string {
	quoted := lists.Map(texts, Text)
	return strings.Join(quoted, ", ")
}
