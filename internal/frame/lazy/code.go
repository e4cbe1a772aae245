package lazy

// This file writes a query as Go.

import (
	"crypto/sha256"
	"fmt"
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
	standsIn := func(f *Frame) bool { return f.call.StandIn.Name != "" }
	return slices.DeleteFunc(f.calls(standsIn), func(f *Frame) bool { return !standsIn(f) })
}

// Hides reports whether a call lies below a stand-in, where the query's code would not show a change to it.
func (f *Frame) Hides(call *Frame) bool {
	return slices.ContainsFunc(f.StandIns(), func(s *Frame) bool { return s != call && slices.Contains(s.Calls(), call) })
}

// Key is equal for two queries whose code is. It grows with the calls, and not with their uses.
func (f *Frame) Key() string {
	keys := map[*Frame]string{}
	for _, f := range f.calls(func(f *Frame) bool { return f.call.StandIn.Name != "" }) {
		call, inputs := f.call.Inlined(), lists.Map(f.call.Inputs, func(input *Frame) string { return keys[input] })
		if call.StandIn.Name != "" {
			inputs = []string{fmt.Sprintf("%p", call.StandIn.Value)}
		}
		keys[f] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", call.Name, call.Texts, inputs, call.code(inputs))))
	}
	return keys[f]
}

func (f *Frame) code(values map[string][]any) string {
	call := f.call.Inlined()
	if name := call.StandIn.Name; name != "" {
		if len(values[name]) > 1 {
			name += strconv.Itoa(slices.Index(values[name], call.StandIn.Value) + 1)
		}
		return call.Code(call, []string{name})
	}
	return call.code(lists.Map(call.Inputs, func(input *Frame) string { return input.code(values) }))
}

func (c Call) code(inputs []string) string {
	if c.Code != nil {
		return c.Code(c, inputs)
	}
	args := lists.Map(inputs[1:], Inline)
	return Method(inputs[0], c.Name, append(args, GoStrings(c.Texts)...)...)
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
