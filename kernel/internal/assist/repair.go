package assist

// This file finds the token at the cursor, and makes a cell that is being typed into one that parses.

import (
	"go/scanner"
	"go/token"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

// lexeme is a string, a character, a number or a comment.
type lexeme struct {
	kind       token.Token
	start, end int
	closed     bool // it has its closing quote
}

// literalAt returns the literal or comment that the cursor is inside, or a lexeme of no kind.
func literalAt(code string, cursor int) lexeme {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	open := false
	// The scanner drops carriage returns from the text of a token, which would change its length.
	s.Init(file, []byte(strings.ReplaceAll(code, "\r", " ")), func(_ token.Position, message string) {
		open = open || strings.HasSuffix(message, "not terminated")
	}, scanner.ScanComments)
	for {
		open = false
		pos, tok, text := s.Scan()
		l := lexeme{tok, file.Offset(pos), file.Offset(pos) + len(text), !open}
		if tok == token.EOF || l.start >= cursor && tok != token.SEMICOLON {
			return lexeme{}
		}
		runsOn := open || tok == token.INT || tok == token.FLOAT || strings.HasPrefix(text, "//")
		if (tok == token.COMMENT || tok.IsLiteral() && tok != token.IDENT) && (cursor < l.end || cursor == l.end && runsOn) {
			return l
		}
	}
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// wordAt returns the range of the word that touches the cursor, which may be empty.
func wordAt(code string, cursor int) (start, end int) {
	return len(strings.TrimRightFunc(code[:cursor], inWord)), len(code) - len(strings.TrimLeftFunc(code[cursor:], inWord))
}

// repair returns a cell that starts with head, and parses if it can. It keeps what comes after, unless that is broken.
func repair(head, tail string) string {
	head = withoutBrokenLines(head)
	closers, _ := check.Unclosed(head)
	missing, _ := check.Unclosed(head + tail)
	tries := []string{head + tail}
	if n := len(missing); n <= len(closers) {
		tries = append(tries, head+closers[:n]+tail, head+tail+missing)
	}
	tries = append(tries, head+closers)
	const deepest = 8
	for i := range min(len(closers), deepest) + 1 { // the cursor may be in the header of a statement
		for _, rest := range []string{" {}", "; {}", ":"} {
			tries = append(tries, head+closers[:i]+rest+closers[i:])
		}
	}
	for _, text := range tries {
		if check.Parses(text) {
			return text
		}
	}
	return head + closers
}

// withoutBrokenLines blanks out the finished statements that do not parse, which would mislead the parser below them.
func withoutBrokenLines(code string) string {
	if closers, ok := check.Unclosed(code); ok && check.Parses(code+closers) {
		return code
	}
	const longest = 4 << 10 // each line of a statement has it scanned again
	mended, start, end := []byte(code), 0, 0
	for line := range strings.Lines(code) {
		if end += len(line); end == len(code) || end-start > longest {
			break
		}
		if statement := code[start:end]; !check.Continues(statement) {
			if !check.Parses(statement) {
				copy(mended[start:], strings.Repeat(" ", len(statement)-1))
			}
			start = end
		}
	}
	return string(mended)
}

// closeString returns a cell that is cut after the string at the cursor, which gets its closing quote.
func closeString(code string, l lexeme, cursor int) (head, tail string) {
	if l.closed {
		return code[:l.end], code[l.end:]
	}
	return strings.TrimRight(code[:cursor], `\`) + code[l.start:l.start+1], code[cursor:]
}
