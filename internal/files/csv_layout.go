package files

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// headRows is the number of rows that a layout is judged by. All the others are then checked against it.
const headRows = 200

var (
	separatorLine = regexp.MustCompile(`^"?sep=(.)"?$`) // Excel's way to state the separator
	jsonStart     = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	digitsComma   = regexp.MustCompile(`\d,\d`)
)

// head is the start of a CSV file.
type head struct {
	raw   string // decoded
	text  string // the same, as withLineFeeds gives it
	lines []string
	whole bool // the file ends here
	skip  int  // rows that are known to be above the table
}

// csvLayout finds the separator and the header of one file. Files that start alike share an entry of sniffed.
func (p *probe) csvLayout(ctx context.Context, f Ends, sniffed map[string]string) (*csvPart, error) {
	text := linesOf(f.start)
	h := head{raw: string(f.start), text: text, lines: strings.Split(text, "\n"), whole: len(f.Head) < HeadBytes}
	part := &csvPart{Part: source.Part{Paths: []string{f.Path}, Compression: f.Compression, Decoded: f.decoded, CSV: source.CSVLayout{
		Encoding: f.encoding, Separator: p.asked.Separator, Quote: `"`, Escape: `"`,
	}}}
	l := &part.CSV
	switch {
	case strings.Contains(h.lines[0], "\x00") || len(h.lines) == 1 && bytes.ContainsAny(f.Head, "\r\n"): // decoded, but to nonsense
		return nil, badText(f.Path, 1, l.Encoding)
	case p.asked.format == "" && jsonStart.MatchString(h.text):
		return nil, faultAt(f.Path, 1, `the text looks like JSON; say what it is with engine.Format("json") or engine.Format("csv")`)
	}
	if m := separatorLine.FindStringSubmatch(strings.TrimSuffix(h.lines[0], "\r")); m != nil && m[1] != `"` {
		h.skip = 1
		if l.Separator == "" {
			l.Separator = m[1]
		}
	}
	if p.asked.SkipRows != nil {
		h.skip = *p.asked.SkipRows
	}
	if l.Separator == "" {
		proposed, known := sniffed[h.lines[0]]
		if !known {
			proposed = p.reader.sniff(ctx, f)
			sniffed[h.lines[0]] = proposed
		}
		l.Separator = h.separator(proposed, extension(f.Path))
	}

	rows := h.rows(l.Separator)
	if len(rows) == 0 {
		if _, badLine := rowEnds(h.text, h.whole, *l, h.skip); badLine > 0 {
			return nil, badQuote(f.Path, badLine)
		}
		if !h.whole {
			return nil, faultAt(f.Path, 0, "no row of the table ends within the first %d KB", HeadBytes>>10)
		}
		return nil, faultAt(f.Path, 0, "the file has no values below the %s to skip", wording.Counted(h.skip, "row"))
	}
	if p.sheets == nil {
		part.written = h.asWritten(l.Separator)
	}
	part.loose = p.asked.SkipRows == nil && !part.written.sure()
	top := p.findHeader(rows, part)
	if l.Skip != 1 || top.line != 1 || filled(part.header) == 0 || part.written != nil && len(part.written.names) != len(part.header) {
		part.written = nil
	}
	if err := h.checkSkipped(part); err != nil {
		return nil, err
	}
	if len(part.header) > maxColumns {
		return nil, faultAt(f.Path, top.line, "there are %d columns, and the limit is %d", len(part.header), maxColumns)
	}
	if slices.ContainsFunc(part.header, func(name string) bool { return !utf8.ValidString(name) }) {
		return nil, badText(f.Path, top.line, "utf-8")
	}
	line := strings.Join(h.lines[top.line-1:top.line+top.breaks()], "\n")
	inner := strings.TrimRight(line, l.Separator+" \r")
	part.spaced = reach(top.cells) > 1 && strings.Count(inner, l.Separator+" ") == strings.Count(inner, l.Separator)
	if part.spaced {
		p.notes.add("spaces around the values are dropped, since one follows each separator")
	}
	// A writer that quotes everything has no other way to write NULL.
	l.QuotedEmpty = part.written != nil || strings.Count(line, `"`) < 2*filled(top.cells)
	l.NullRows = part.written != nil
	part.repeats = h.repeats(part.header, f.marked)
	if err := p.findFooter(f, part, slices.DeleteFunc(rows, func(r row) bool { return r.above < l.Skip })); err != nil {
		return nil, err
	}
	return part, nil
}

// repeats returns the rows that a header gives further down, where files have been joined. Each brings its byte order mark.
func (h head) repeats(header []string, marked bool) [][]string {
	if filled(header) < 2 {
		return nil
	}
	if !marked {
		return [][]string{header}
	}
	again := slices.Clone(header)
	if h.text[0] == '"' {
		again[0] = `"` + again[0] + `"`
	}
	again[0] = "\uFEFF" + again[0]
	return [][]string{header, again}
}

// rows returns the first complete rows that have a value.
func (h head) rows(separator string) []row {
	var rows []row
	// Neither a string nor lazy quoting can fail.
	_ = eachRow(strings.NewReader(h.text), separator, func(r row) bool {
		if r.above >= h.skip {
			rows = append(rows, r)
		}
		return len(rows) <= headRows
	})
	if len(rows) > 0 && (!h.whole || len(rows) > headRows) {
		rows = rows[:len(rows)-1]
	}
	return slices.DeleteFunc(rows, func(r row) bool { return filled(r.cells) == 0 })
}

// separator keeps the one that the sniffer proposed unless another splits more rows evenly. A title or a line of
// spaces is enough to mislead the sniffer.
func (h head) separator(proposed, extension string) string {
	usual := ","
	if extension == ".tsv" || extension == ".tab" {
		usual = "\t"
	}
	candidates := []string{usual, ",", ";", "\t", "|"}
	switch {
	case usual == "\t":
	case slices.Contains(candidates, proposed) && proposed != ",":
		candidates = slices.Insert(candidates, 0, proposed)
	case len(h.lines) > 1 && h.onlyDecimalCommas():
		candidates = []string{";", "\t", "|", ","}
	}
	best, bestRows := usual, 0
	for _, separator := range candidates {
		rows := h.rows(separator)
		width, n := usualWidth(rows)
		// A column of text has stray semicolons, but none in its name.
		if width > 1 && n > bestRows && (separator == usual || len(rows[0].cells) > 1 || titleRows(rows) > 0) {
			best, bestRows = separator, n
		}
	}
	return best
}

// onlyDecimalCommas reports whether every comma below the first line stands between digits.
func (h head) onlyDecimalCommas() bool {
	text := strings.Join(h.lines[1:min(len(h.lines), headRows)], "\n")
	return strings.Contains(text, ",") && !strings.Contains(digitsComma.ReplaceAllString(text, ""), ",")
}

// usualWidth returns the number of cells that most of the text is in rows of, and how many rows have it.
func usualWidth(rows []row) (width, n int) {
	counts := map[int]int{}
	for _, r := range rows {
		w := len(r.cells)
		counts[w]++
		if counts[w]*min(w, 4) > n*min(width, 4) || counts[w] == n && w > width {
			width, n = w, counts[w]
		}
	}
	return width, n
}

// linesOf returns a text as withLineFeeds gives it.
func linesOf(raw []byte) string {
	text, _ := io.ReadAll(withLineFeeds(bytes.NewReader(raw))) // memory cannot fail
	return string(text)
}

// startsRow reports whether the end of a file has a line end that is outside quotes and has text after it.
func startsRow(tail string) bool {
	quotes := 0
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(tail), "\n")[1:]) {
		if quotes += strings.Count(line, `"`); quotes%2 == 0 {
			return true
		}
	}
	return false
}
