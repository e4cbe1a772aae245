package markup

// This file keeps outputs small.

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Bundle is one value as text, by MIME type.
type Bundle = map[string]string

// The MIME types of views.
const (
	Plain = "text/plain"
	Rich  = "text/html"
	LaTeX = "text/latex"
)

// MostBytes bounds all the forms of an output together, as a notebook stores them.
const MostBytes = 190_000

// Room says how much a view may show. The zero value is the most.
type Room int

// leastRoom leaves nothing of any allowance but its least.
const leastRoom = 14

// For gives an allowance, which halves with each step until it reaches the least.
func (r Room) For(most, least int) int { return max(least, most>>r) }

// After gives a room that starts to shrink so many steps later, for what should be cut last.
func (r Room) After(steps Room) Room { return max(0, r-steps) }

// Fit draws a view in less and less room until it is small enough.
func Fit(draw func(Room) (Bundle, error)) (Bundle, error) {
	for room := Room(0); ; room++ {
		shown, err := draw(room)
		if err != nil || Size(shown) <= MostBytes {
			return shown, err
		}
		if room == leastRoom {
			return Bundle{Plain: Cut(shown[Plain])}, nil
		}
	}
}

// Size is at least the bytes that a notebook takes for an output. It stores JSON, with each line indented.
func Size(shown Bundle) (bytes int) {
	for _, text := range shown {
		for i := range len(text) {
			bytes += stored(text[i])
		}
	}
	return bytes
}

func stored(c byte) int {
	switch {
	case c == '\n':
		return 14
	case c == '"' || c == '\\' || c == '\t':
		return 2
	case c < ' ':
		return 6
	default:
		return 1
	}
}

// Cut ends plain text that is too long for an output, and says so.
func Cut(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for i, bytes := 0, 0; i < len(text); i++ {
		if bytes += stored(text[i]); bytes > MostBytes-100 {
			return strings.ToValidUTF8(text[:i], "") + "\n… " + strconv.Itoa(len(text)-i) + " more bytes are not shown"
		}
	}
	return text
}

// Clip keeps text to one line of at most n characters. It spells out those that are invisible or would reorder the line.
func Clip(text string, n int) string {
	var b strings.Builder
	for _, r := range text {
		if n--; n < 0 {
			return b.String() + "…"
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line clips code, set on one line.
func Line(code string, n int) string { return Clip(wording.Line(code), n) }

// Few clips each of some notes, and counts those for which there is no room.
func Few(notes []string, room Room) []string {
	var kept []string
	for i, note := range notes {
		if i == room.After(2).For(12, 3) {
			return append(kept, wording.Counted(len(notes)-i, "more note")+" not shown.")
		}
		kept = append(kept, Clip(note, room.After(2).For(600, 150)))
	}
	return kept
}
