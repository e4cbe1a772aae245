package files

// This file follows quotes as DuckDB does, in order to find the faults at which it drops rows in silence.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// quoteWalk takes the characters that withLineFeeds gives. It differs from encoding/csv on which quotes open a value:
// the first character of a cell does, or the second after a space.
type quoteWalk struct {
	separator rune
	backslash bool

	line, opened int  // the current line, and the one on which the latest quoted value starts
	inside       bool // a quoted value is open
	closed       bool // the last character closed one
	after        bool // only spaces have followed that
	escaped      bool // the last character was a backslash that escapes the next
	starts       bool // the next character starts a cell
	opens        bool // a quote would open a value here
}

func newQuoteWalk(l source.CSVLayout) *quoteWalk {
	separator, _ := utf8.DecodeRuneInString(l.Separator)
	return &quoteWalk{separator: separator, backslash: l.Escape == `\`, line: 1, starts: true, opens: true}
}

// step returns false at an unknown escape, and where a closing quote is followed by more than spaces.
func (w *quoteWalk) step(c rune) bool {
	closed, ends := w.closed, c == w.separator || c == '\n'
	after := closed || w.after
	w.closed, w.after = false, after && c == ' ' && !ends
	switch {
	case w.escaped && c != '"' && c != '\\':
		return false
	case !w.inside && w.opens && c == '"':
		if w.inside = true; !closed {
			w.opened = w.line
		}
	case after && !ends && c != '\r' && c != ' ':
		return false
	case !w.inside:
		w.starts, w.opens = ends, ends || w.starts && c == ' '
	case c == '"' && !w.escaped:
		w.inside, w.closed, w.starts, w.opens = false, true, false, !w.backslash // a doubled quote opens it again
	default:
		w.escaped = w.backslash && !w.escaped && c == '\\'
	}
	if c == '\n' {
		w.line++
	}
	return true
}

// mayHaveTwoParts reports whether a file has the signs of a value such as "x" "y", which DuckDB would read as x y.
func mayHaveTwoParts(ctx context.Context, part source.Part) bool {
	buffer := make([]byte, 64<<10)
	return slices.ContainsFunc(part.Paths, func(path string) (found bool) {
		// The survey reports a file that cannot be read.
		_ = readText(ctx, path, part.Compression, part.CSV.Encoding, func(r io.Reader) (err error) {
			for kept, n := 0, 0; !found && err == nil; {
				n, err = r.Read(buffer[kept:])
				text := buffer[:kept+n]
				found = bytes.Contains(text, []byte(`" `)) && (bytes.Contains(text, []byte(`" "`)) || bytes.Contains(text, []byte(`"  `)))
				kept = copy(buffer, text[max(0, len(text)-2):])
			}
			return err
		})
		return found
	})
}

// checkClosed finds a quoted value that never ends, or ends badly. Reading on one thread, DuckDB may drop the rest of
// the file there.
func checkClosed(ctx context.Context, part source.Part) error {
	for _, path := range part.Paths {
		err := readText(ctx, path, part.Compression, part.CSV.Encoding, func(r io.Reader) error {
			in, w := bufio.NewReader(withLineFeeds(r)), newQuoteWalk(part.CSV)
			for {
				c, _, err := in.ReadRune()
				switch {
				case errors.Is(err, io.EOF) && !w.inside:
					return nil
				case err != nil && !errors.Is(err, io.EOF):
					return err
				case err != nil || !w.step(c):
					return badQuote(path, w.opened)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// bareGuard goes through the files itself, since DuckDB does not tell which values have quotes.
func (embedded) bareGuard(ctx context.Context, values Values) (found bool, err error) {
	part := values.Part
	for i := 0; i < len(part.Paths) && !found && err == nil; i++ {
		err = readText(ctx, part.Paths[i], part.Compression, part.CSV.Encoding, func(r io.Reader) error {
			in, w := bufio.NewReader(withLineFeeds(r)), newQuoteWalk(part.CSV)
			for !found {
				c, _, err := in.ReadRune()
				if errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					return err
				}
				if c == '\'' && w.starts && !w.inside {
					rest, _ := in.Peek(in.Size() / 4) // the end of the file gives less
					if end := bytes.IndexAny(rest, part.CSV.Separator+"\r\n"); end >= 0 {
						rest = rest[:end]
					}
					found = guarded.MatchString("'" + string(rest))
				}
				w.step(c)
			}
			return nil
		})
	}
	return found, err
}

// rowEnds returns the offsets that follow the line ends of the first rows of a text, or the line of a quoted value among
// them that goes wrong. Spaces after a closing quote count as a fault, since encoding/csv would read on past them.
func rowEnds(text string, whole bool, l source.CSVLayout, rows int) (ends []int, badLine int) {
	w := newQuoteWalk(l)
	for i, c := range text {
		if len(ends) == rows {
			return ends, 0
		}
		if w.closed && c == ' ' && c != w.separator || !w.step(c) {
			return nil, w.opened
		}
		if c == '\n' && !w.inside {
			ends = append(ends, i+1)
		}
	}
	if w.inside && whole {
		return nil, w.opened
	}
	return ends, 0
}

// checkSkipped amends a part's layout so that DuckDB skips the rows above the data and no others, or says why it cannot. While it
// skips, DuckDB reports no fault, but passes over the whole file. It expects each row to end as the first line does, even if
// that ends within quotes.
func (h head) checkSkipped(part *csvPart) error {
	path, l := part.Paths[0], &part.CSV
	if h.whole { // the last row needs no line end
		h.raw, h.text = h.raw+"\n", h.text+"\n"
	}
	ends, badLine := rowEnds(h.text, h.whole, *l, l.Skip)
	if badLine > 0 {
		return badQuote(path, badLine)
	}
	if len(ends) == 0 {
		return nil
	}
	skipped := h.text[:ends[len(ends)-1]]
	breaks := strings.Count(skipped, "\n") - len(ends)
	if breaks != h.breaksAbove(*l) { // the layout was judged by other rows, as where a quote follows a tab and a space
		before, _, _ := strings.Cut(h.text, `"`)
		return badQuote(path, 1+strings.Count(before, "\n"))
	}
	part.wrapped = breaks > 0
	lineEnd := func(end int) string {
		if strings.HasSuffix(h.raw[:end], "\r\n") {
			return "\r\n"
		}
		return h.raw[end-1 : end]
	}
	switch usual := lineEnd(ends[0]); {
	case slices.ContainsFunc(ends, func(end int) bool { return lineEnd(end) != usual }):
		l.MixedLineEnds, l.LineEnd = true, "\r\n" // or DuckDB would count that as two
	case usual != lineEnd(strings.IndexByte(h.text, '\n')+1):
		l.LineEnd = usual
	}
	return nil
}

// breaksAbove counts the line ends that encoding/csv finds within the values of the rows to skip.
func (h head) breaksAbove(l source.CSVLayout) (n int) {
	// Neither a string nor lazy quoting can fail.
	_ = eachRow(strings.NewReader(h.text), l.Separator, func(r row) bool {
		if r.above < l.Skip {
			n += r.breaks()
		}
		return r.above < l.Skip
	})
	return n
}
