package lazy

// This file writes a query as Go.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// StandIn names a value that a call reads and that code cannot spell, such as the rows given to From.
type StandIn struct {
	Name  string
	Value any // a pointer, which tells it from others of that name
}

// Code writes the query as a Go expression over the session db. Different values with one stand-in are numbered from the
// left, as in rows1 and rows2, so that the code never compiles as another query.
func (f *Frame) Code() string {
	values := map[string][]any{}
	for _, call := range f.StandIns() {
		if s := call.call.StandIn; !slices.Contains(values[s.Name], s.Value) {
			values[s.Name] = append(values[s.Name], s.Value)
		}
	}
	return f.code(values)
}

// StandIns lists, from the left, the calls that have a stand-in and do not lie below another.
func (f *Frame) StandIns() []*Frame {
	if f.call.StandIn.Name != "" {
		return []*Frame{f}
	}
	return slices.Concat(lists.Map(f.call.Inputs, (*Frame).StandIns)...)
}

// Hides reports whether a call lies below a stand-in, where the query's code would not show a change to it.
func (f *Frame) Hides(call *Frame) bool {
	var reads func(*Frame) bool
	reads = func(f *Frame) bool {
		return slices.Contains(f.call.Inputs, call) || slices.ContainsFunc(f.call.Inputs, reads)
	}
	return slices.ContainsFunc(f.StandIns(), reads)
}

func (f *Frame) code(values map[string][]any) string {
	call := f.call.Inlined()
	if name := call.StandIn.Name; name != "" {
		if len(values[name]) > 1 {
			name += strconv.Itoa(slices.Index(values[name], call.StandIn.Value) + 1)
		}
		return call.Code(call, []string{name})
	}
	inputs := lists.Map(call.Inputs, func(input *Frame) string { return input.code(values) })
	if call.Code != nil {
		return call.Code(call, inputs)
	}
	args := lists.Map(inputs[1:], Inline)
	return Method(inputs[0], call.Name, append(args, GoStrings(call.Texts)...)...)
}

// Method writes a call on a line of its own.
func Method(receiver, name string, args ...string) string {
	return receiver + ".\n\t" + name + "(" + strings.Join(args, ", ") + ")"
}

// link is what stands between the calls of a chain.
const link = ").\n\t"

// Inline indents a chain of calls that stands as an argument.
func Inline(code string) string { return strings.ReplaceAll(code, link, link+"\t") }

// GoStrings writes each text as a Go literal.
func GoStrings(texts []string) []string {
	return lists.Map(texts, GoString)
}

// GoString writes text as the Go literal that is easiest to read, and that Inline leaves alone.
func GoString(text string) string {
	if strings.ContainsAny(text, "\"\\\n") && !strings.Contains(text, link) && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
