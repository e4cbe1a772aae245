package cell

// This file words the failure of a cell.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// maxPlaces is how many lines of a long chain of calls are shown. The last is always the running cell's.
const maxPlaces = 8

// Error is why a cell failed.
type Error struct {
	Name    string   // CompileError, Error, Panic, Exit, Unsupported or Interrupt
	Message string   // it starts with the cell and line
	Detail  []string // lines that quote the code, and any further errors
}

// Report returns the message and the detail.
func (e *Error) Report() string { return strings.Join(append([]string{e.Message}, e.Detail...), "\n") }

func compileError(err error) *Error {
	var all check.Errors
	if !errors.As(err, &all) {
		return &Error{Name: "CompileError", Message: err.Error()}
	}
	var lines []string
	for _, e := range all {
		lines = append(append(lines, locate(e.Place, e.Message)), quote([]check.Place{e.Place})...)
	}
	return &Error{Name: "CompileError", Message: lines[0], Detail: lines[1:]}
}

// Blame returns the error of a line that is not Go.
func (s *Session) Blame(c Cell, line int, name string, err error) *Error {
	at := check.Place{Source: s.remember(c), Line: line}
	return &Error{Name: name, Message: locate(at, err.Error()), Detail: quote([]check.Place{at})}
}

// BlameAt is Blame with a caret at an offset of the cell.
func (s *Session) BlameAt(c Cell, offset int, name string, err error) *Error {
	at := placeAt(s.remember(c), offset)
	return &Error{Name: name, Message: locate(at, err.Error()), Detail: quote([]check.Place{at})}
}

// unshown is the failure to show a cell's last expression, which is not that of any one call in it.
type unshown struct{ error }

func (u unshown) Unwrap() error { return u.error }

// ownPlace matches a message that says where its cause was written, as the engine's do.
var ownPlace = regexp.MustCompile(`^cell (\d+), line (\d+): `)

func (s *Session) runError(p *machine.Panic) *Error {
	e := describe(p)
	if p.BetweenCells {
		e.Message += "; the goroutines of all cells have ended"
	} else if p.Kind == machine.Exited {
		e.Message += "; the cell has ended, and the kernel goes on"
	}
	var places []check.Place
	for _, pos := range p.Trace {
		if place := s.scope.Place(pos); place.Source != nil && !slices.ContainsFunc(places, sameLine(place)) {
			places = append(places, place)
		}
	}
	failure, _ := p.Value.(error)
	if _, ok := failure.(unshown); ok && len(places) > 0 { //nolint:errorlint // only the outermost counts
		places[0].Column = 0
	}
	if len(places) > maxPlaces {
		places = append(places[:maxPlaces-1], places[len(places)-1])
	}

	if match := ownPlace.FindStringSubmatch(e.Message); match != nil {
		count, _ := strconv.Atoi(match[1]) // on overflow there is no such cell
		line, _ := strconv.Atoi(match[2])
		if source, ok := s.sources.Load(count); ok {
			cause := check.Place{Source: source.(*check.Source), Line: line}
			if e.Message, cause = placeInSQL(e.Message, cause); cause.Column == 0 && p.Kind == machine.Failed {
				cause = placeInCall(failure, cause)
			}
			for i := range places { // the calls that ran into the fault are not at fault
				places[i].Column = 0
			}
			places = slices.Insert(slices.DeleteFunc(places, sameLine(cause)), 0, cause)
		}
	} else if len(places) > 0 {
		e.Message = locate(places[0], e.Message)
	}
	e.Detail = quote(places)
	return e
}

// inSQL matches the engine's words for a place in the text of a query.
var inSQL = regexp.MustCompile(`(?s)^cell \d+, line \d+: SQL, at (\d+):(\d+) of its text \(.*?\): `)

// placeInSQL moves an error from the line of a %%sql command to its place in the query below that line.
func placeInSQL(message string, at check.Place) (string, check.Place) {
	match, lines := inSQL.FindStringSubmatch(message), strings.Split(at.Source.Written, "\n")
	if match == nil || at.Line < 1 || at.Line > len(lines) || at.Source.Text != "" {
		return message, at
	}
	line, _ := strconv.Atoi(match[1]) // the engine wrote both
	column, _ := strconv.Atoi(match[2])
	if line < 1 || at.Line+line > len(lines) {
		return message, at
	}
	at.Line += line
	at.Column = len(fmt.Sprintf("%.*s", column-1, lines[at.Line-1])) + 1
	return locate(at, message[len(match[0]):]), at
}

func sameLine(a check.Place) func(check.Place) bool {
	return func(b check.Place) bool { return a.Source == b.Source && a.Line == b.Line }
}

// adapterFault rewords what the engine says of a cell's value inside an interface such as fmt.Stringer.
var adapterFault = strings.NewReplacer(`"Box": machine.Box has no exported fields`,
	"a cell's type cannot be read through an interface with methods; declare the field as any, or as that type")

func describe(p *machine.Panic) *Error {
	switch p.Kind {
	case machine.Panicked:
		if p.InGoroutine {
			return &Error{Name: "Panic", Message: "panic in a goroutine: " + p.Error()}
		}
		return &Error{Name: "Panic", Message: "panic: " + p.Error()}
	case machine.Failed:
		return &Error{Name: "Error", Message: adapterFault.Replace(p.Error())}
	case machine.Unsupported:
		return &Error{Name: "Unsupported", Message: fmt.Sprint(p.Value)}
	case machine.Exited:
		return &Error{Name: "Exit", Message: fmt.Sprint(p.Value)}
	case machine.Overflowed:
		return &Error{Name: "Panic", Message: fmt.Sprintf("stack overflow: more than %d nested calls, or a value that "+
			"contains itself", machine.MaxDepth)}
	}
	return &Error{Name: "Interrupt", Message: "interrupted"}
}

func locate(p check.Place, message string) string {
	if p.Source == nil {
		return message
	}
	return p.Site().String() + ": " + message
}

// quote returns the source line of each place, with a caret under its column if that is known.
func quote(places []check.Place) (lines []string) {
	width := 0
	for _, p := range places {
		width = max(width, len(p.Site().String()))
	}
	for _, p := range places {
		if p.Source == nil {
			continue
		}
		all := strings.Split(p.Source.Written, "\n")
		if p.Line < 1 || p.Line > len(all) {
			continue
		}
		text := strings.TrimRight(all[p.Line-1], "\r")
		expand := strings.NewReplacer("\t", "    ").Replace
		if p.Column == 0 {
			lines = append(lines, fmt.Sprintf("  %-*s | %s", width, p.Site(), expand(text)))
			continue
		}
		at := min(p.Column-1, len(text))
		before, after := around(expand(text[:at]), expand(text[at:]))
		lines = append(lines, fmt.Sprintf("  %-*s | %s", width, p.Site(), before+after), fmt.Sprintf("  %*s | %*s^", width, "", uniseg.StringWidth(before), ""))
	}
	return lines
}

// quotedWidth is the most characters of a line that fit beside its place in a small window. A line that wraps loses its caret.
const quotedWidth = 82

// around keeps what is near the caret of a long line.
func around(before, after string) (string, string) {
	b, a := []rune(before), []rune(after)
	if room := quotedWidth - min(len(a), quotedWidth/2); len(b) > room {
		b = append([]rune("…"), b[len(b)-room+1:]...)
	}
	if room := quotedWidth - len(b); len(a) > room {
		a = append(a[:room-1], '…')
	}
	return string(b), string(a)
}
