package check

// This file tells a cell that needs more lines from one that is whole, or wrong. It looks only at syntax.

import (
	"go/scanner"
	"go/token"
	"strings"
)

// Parses reports whether a cell has no syntax errors.
func Parses(text string) bool {
	_, err := (&Scope{fset: token.NewFileSet()}).split(&Source{Text: text})
	return err == nil
}

// Unclosed returns the brackets that would close a text, innermost first. It reports false if one closes nothing.
func Unclosed(text string) (closers string, ok bool) {
	closers, _, ok = outlook(text)
	return closers, ok
}

// Continues reports whether a cell stops inside brackets, a raw string or a comment, or after an operator.
func Continues(text string) bool {
	closers, open, ok := outlook(text)
	return ok && (open || closers != "")
}

func outlook(text string) (closers string, open, ok bool) {
	var s scanner.Scanner
	ok = true
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), func(_ token.Position, message string) {
		endless := strings.HasPrefix(message, "raw string literal not") || strings.HasPrefix(message, "comment not")
		open, ok = open || endless, ok && endless
	}, 0)
	var stack []string
	for last := token.SEMICOLON; ; {
		_, tok, _ := s.Scan()
		switch tok {
		case token.EOF:
			var b strings.Builder
			for i := range stack {
				b.WriteString(stack[len(stack)-1-i])
			}
			return b.String(), open || last != token.SEMICOLON, ok
		case token.LPAREN, token.LBRACK, token.LBRACE:
			stack = append(stack, map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}[tok])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if len(stack) == 0 || stack[len(stack)-1] != tok.String() {
				return "", false, false
			}
			stack = stack[:len(stack)-1]
		}
		last = tok
	}
}
