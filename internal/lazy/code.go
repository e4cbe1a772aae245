package lazy

// This file writes a query as Go.

import (
	"strconv"
	"strings"
)

// Code writes the query as a Go expression over the session db.
func (f *Frame) Code() string {
	call := f.call.Inlined()
	inputs := make([]string, len(call.Inputs))
	for i, input := range call.Inputs {
		inputs[i] = input.Code()
	}
	if call.Code != nil {
		return call.Code(call, inputs)
	}
	var args []string
	for _, other := range inputs[1:] {
		args = append(args, Inline(other))
	}
	return Method(inputs[0], call.Name, append(args, GoStrings(call.Texts)...)...)
}

// Method writes a call on a line of its own.
func Method(receiver, name string, args ...string) string {
	return receiver + ".\n\t" + name + "(" + strings.Join(args, ", ") + ")"
}

// Inline indents a chain of calls that stands as an argument.
func Inline(code string) string { return strings.ReplaceAll(code, ").\n\t", ").\n\t\t") }

// GoStrings writes each text as a Go literal.
func GoStrings(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = GoString(text)
	}
	return quoted
}

// GoString writes text as the Go literal that is easiest to read.
func GoString(text string) string {
	if strings.ContainsAny(text, "\"\\\n") && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
