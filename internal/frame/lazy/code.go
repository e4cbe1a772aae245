package lazy

// This file writes a query as Go.

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"math"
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
	return f.CodeWith(func() string { return "db" }, func(f *Frame) string {
		if f.call.Model != nil {
			return f.ModelCode("project")
		}
		name := f.call.StandIn.Name
		if len(values[name]) > 1 {
			name += strconv.Itoa(slices.Index(values[name], f.call.StandIn.Value) + 1)
		}
		if name == "" {
			return ""
		}
		return f.call.Code(f.call.Inlined(), []string{name})
	})
}

// CodeWith is Code with another name for the session, and with given code for some frames. That must take in the models
// and all that have a stand-in, and is "" for the others.
//
// Where writing out each use of a frame would more than double the code, frames that are used twice get variables of their own.
func (f *Frame) CodeWith(session func() string, given func(*Frame) string) string {
	codes, uses, sizes := map[*Frame]string{}, map[*Frame]int{}, map[*Frame]int{}
	calls := f.calls(func(f *Frame) bool {
		codes[f] = given(f)
		return codes[f] != ""
	})
	stem := "part"
	for _, c := range calls {
		for strings.Contains(codes[c], stem) {
			stem += "_"
		}
		sizes[c] = 1
		for i := 0; codes[c] == "" && i < len(c.call.Inputs); i++ {
			uses[c.call.Inputs[i]]++
			sizes[c] = min(sizes[c]+sizes[c.call.Inputs[i]], math.MaxInt32)
		}
	}
	var declared []string
	for _, c := range calls {
		if codes[c] != "" {
			continue
		}
		codes[c] = c.call.Inlined().code(lists.Map(c.call.Inputs, func(input *Frame) string { return codes[input] }))
		if method, ok := strings.CutPrefix(codes[c], "db."); ok && (len(c.call.Inputs) == 0 || c.call.Name == "SQL") {
			codes[c] = session() + "." + method
		}
		if name := stem + strconv.Itoa(len(declared)+1); uses[c] > 1 && sizes[f] > 2*len(calls) {
			declared, codes[c] = append(declared, "\t"+name+" := "+Inline(codes[c])+"\n"), name
		}
	}
	if declared == nil {
		return codes[f]
	}
	return "func() *engine.Frame {\n" + strings.Join(declared, "") + "\treturn " + Inline(codes[f]) + "\n}()"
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

func (c Call) code(inputs []string) string {
	if c.Code != nil {
		return c.Code(c, inputs)
	}
	args := lists.Map(inputs[1:], Inline)
	return Method(inputs[0], c.Name, append(args, GoStrings(c.Texts)...)...)
}

// Method writes a call on a line of its own, unless it is the first after a variable.
func Method(receiver, name string, args ...string) string {
	if token.IsIdentifier(receiver) {
		return receiver + "." + name + "(" + strings.Join(args, ", ") + ")"
	}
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
