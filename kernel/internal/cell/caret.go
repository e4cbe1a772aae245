package cell

// This file finds the very place in a cell that an error of the engine is about.

import (
	"errors"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

func placeAt(source *check.Source, offset int) check.Place {
	before := source.Written[:min(offset, len(source.Written))]
	return check.Place{Source: source, Line: strings.Count(before, "\n") + 1, Column: len(before) - strings.LastIndex(before, "\n")}
}

// placeInCall moves an error from a line to the call on it that is at fault, or to the place in that call's string.
func placeInCall(err error, line check.Place) check.Place {
	fault, ok := errors.AsType[*site.Error](err)
	lines := strings.SplitAfter(line.Source.Written, "\n")
	if !ok || !fault.Own || fault.Position.Line != line.Line || fault.Position.Column < 1 || line.Line > len(lines) {
		return line
	}
	call := min(len(strings.Join(lines[:line.Line-1], ""))+fault.Position.Column-1, len(line.Source.Written))
	return placeAt(line.Source, call+offsetInArgument(line.Source.Written[call:], fault.Text, fault.Offset))
}

// offsetInArgument takes code that starts with a call. If an argument is the literal of some text, it returns where a byte of that text
// is written. Otherwise it returns 0.
func offsetInArgument(code, text string, offset int) int {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0)
	for depth := 0; text != ""; {
		pos, tok, literal := s.Scan()
		switch value, _ := strconv.Unquote(literal); {
		case tok == token.EOF, tok == token.RPAREN && depth <= 1:
			return 0
		case tok == token.LPAREN:
			depth++
		case tok == token.RPAREN:
			depth--
		case tok == token.STRING && depth == 1 && value == text && literal[0] == '`':
			return file.Offset(pos) + 1 + offset
		case tok == token.STRING && depth == 1 && value == text:
			rest := literal[1:]
			for read := 0; read < offset; {
				r, multibyte, tail, _ := strconv.UnquoteChar(rest, '"') // the whole has been unquoted
				if rest, read = tail, read+1; multibyte {
					read += len(string(r)) - 1
				}
			}
			return file.Offset(pos) + len(literal) - len(rest)
		}
	}
	return 0
}
