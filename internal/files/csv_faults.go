package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
)

const (
	usualRowBytes = 2_000_000 // DuckDB's own limit
	maxRowBytes   = 256 << 20
)

// readCSV calls read until DuckDB gets through the part's files. Each of DuckDB's lenient settings also hides
// real damage, so one is turned on only when the files have been checked and what is odd about them is harmless.
func (e embedded) readCSV(ctx context.Context, part *csvPart, read func() error) error {
	l := &part.CSV
	var found oddities
	var quoting error    // the fault that another way of quoting is to cure
	if l.MixedLineEnds { // above the data, where DuckDB would not report it
		found, fault := inspectCSV(ctx, part.Part, len(part.header), "")
		if fault = cmp.Or(fault, found.strayReturn); fault != nil {
			return fault
		}
		part.allowFor(found, true)
	}
	for _, path := range part.longEnds {
		if err := part.makeRoom(ctx, path); err != nil {
			return err
		}
	}
	for {
		var err error
		if !part.inspected {
			_, err = e.db.ExecContext(ctx, ducksql.CheckWidths(part.Part, len(part.header)))
		}
		var unclosed error // which DuckDB would not report
		if err == nil && l.Quote != "" && (l.Serial || l.Escape == `\` || mayHaveTwoParts(ctx, part.Part)) {
			unclosed = checkClosed(ctx, part.Part)
		}
		if err = cmp.Or(err, unclosed); err == nil {
			err = read()
		}
		switch {
		case err == nil || ctx.Err() != nil || !aboutInput(err) && (unclosed == nil || part.inspected || l.Escape == `\`):
			return err
		case l.Escape == `\`: // which encoding/csv cannot check
			return explainByDuckDB(err, part.Part)
		case !part.inspected:
			var fault error
			if found, fault = inspectCSV(ctx, part.Part, len(part.header), err.Error()); fault == nil {
				part.allowFor(found, strings.Contains(err.Error(), "Parallel CSV Reader"))
			} else if quoting != nil {
				return quoting
			} else if quoting = fault; found.badQuote == "" || !part.requote(found.quoteSigns(ctx, part.Part)) {
				return fault
			}
		case found.strayReturn != nil: // after which DuckDB, if lenient, drops a character
			return found.strayReturn
		case (found.mixedLineEnds || found.longRows) && !l.MixedLineEnds:
			l.MixedLineEnds, l.Serial = true, true
		case !l.Serial:
			l.Serial = true
		default:
			return explainByDuckDB(err, part.Part)
		}
	}
}

// makeRoom allows for the longest line of a file. DuckDB reports a row that is too long unless it is the last and outruns
// the buffer, and that one it drops.
func (part *csvPart) makeRoom(ctx context.Context, path string) error {
	l := &part.CSV
	return readText(ctx, path, part.Compression, l.Encoding, func(r io.Reader) error {
		lines := bufio.NewScanner(withLineFeeds(r))
		lines.Buffer(nil, maxRowBytes)
		line := 1
		for ; lines.Scan(); line++ {
			if n := len(lines.Bytes()); n >= usualRowBytes {
				l.MaxRowBytes, l.Serial = max(l.MaxRowBytes, min(2*n, maxRowBytes)), true
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return faultAt(path, line, "the row is longer than the limit of %d MB", maxRowBytes>>20)
		}
		return lines.Err()
	})
}

// allowFor amends the layout of a part that has passed an inspection.
func (part *csvPart) allowFor(found oddities, serial bool) {
	l := &part.CSV
	part.inspected, l.ShortRows = true, found.shortRows
	if found.longest >= usualRowBytes {
		l.MaxRowBytes = min(2*found.longest, maxRowBytes)
	}
	l.Serial = serial || l.ShortRows || l.MaxRowBytes > 0
}

// QuoteSigns describes the first row of a file whose quotes go wrong.
type QuoteSigns struct {
	Escaped bool // it has the file's first \"
	OneLine bool // it goes wrong on the line where it starts
	Last    bool // no row follows it
}

func (o *oddities) quoteSigns(ctx context.Context, part source.Part) QuoteSigns {
	escaped := firstLine(ctx, o.badQuote, part.Compression, part.CSV.Encoding, func(line []byte) bool {
		return bytes.Contains(line, []byte(`\"`))
	})
	return QuoteSigns{escaped >= o.quoteStart && escaped <= o.quoteLine, o.quoteStart == o.quoteLine, o.quoteAtEnd}
}

// requote turns to one of the two other ways of quoting that are in wide use, if there are signs of it.
func (part *csvPart) requote(signs QuoteSigns) bool {
	switch l := &part.CSV; {
	case signs.Escaped: // as Spark and MySQL write
		l.Escape = `\`
	case l.Separator == "\t" && l.QuotedEmpty && !part.wrapped && signs.OneLine && !signs.Last:
		l.Quote, l.Escape = "", ""
	default:
		return false
	}
	return true
}

// oddities is what an inspection found out about files that DuckDB would not read.
type oddities struct {
	shortRows, longRows bool // among those that are left out
	mixedLineEnds       bool
	longest             int   // bytes in a row
	strayReturn         error // about a line that ends in a bare carriage return, in a file where others do not

	badQuote              string // the file that has one
	quoteStart, quoteLine int    // where its row starts, and where it goes wrong
	quoteAtEnd            bool   // that is on the file's last line
}

// inspectCSV looks for the cause of DuckDB's complaint. DuckDB's own line numbers count rows, and its reasons can be off.
func inspectCSV(ctx context.Context, part source.Part, width int, complaint string) (oddities, error) {
	var found oddities
	quotesFirst := strings.Contains(complaint, "unterminated quote") || strings.Contains(complaint, "closing quote") ||
		strings.Contains(complaint, "Maximum line size")
	for _, path := range part.Paths {
		checks := []func() error{
			func() error { return found.checkText(ctx, path, part) },
			func() error { return found.checkWidths(ctx, path, part, width) },
			func() error { return found.checkQuotes(ctx, path, part) },
		}
		if quotesFirst {
			checks[1], checks[2] = checks[2], checks[1]
		}
		for _, check := range checks {
			if err := check(); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// checkText checks the encoding, and looks at the line ends.
func (o *oddities) checkText(ctx context.Context, path string, part source.Part) error {
	encoding := part.CSV.Encoding
	if line := firstLine(ctx, path, part.Compression, encoding, func(line []byte) bool { return !utf8.Valid(line) }); line > 0 {
		return badText(path, line, encoding)
	}
	return readText(ctx, path, part.Compression, encoding, func(r io.Reader) error {
		var feeds, pairs, firstReturn int
		in := bufio.NewReaderSize(r, TailBytes)
		for last := byte(0); ; {
			b, err := in.ReadByte()
			switch {
			case b == '\n' && last == '\r':
				pairs++
			case b == '\n':
				feeds++
			case last == '\r' && firstReturn == 0:
				firstReturn = feeds + pairs + 1
			}
			if last = b; err == io.EOF {
				break
			} else if err != nil {
				return err
			}
		}
		o.mixedLineEnds = o.mixedLineEnds || feeds > 0 && pairs > 0
		if firstReturn > 0 && feeds+pairs > 0 && o.strayReturn == nil {
			o.strayReturn = strayReturn(path, firstReturn)
		}
		return nil
	})
}

func (o *oddities) checkWidths(ctx context.Context, path string, part source.Part, width int) error {
	var fault error
	first := true
	err := eachDataRow(ctx, path, part, func(r row) bool {
		o.longest = max(o.longest, r.bytes)
		switch {
		case len(r.cells) == width:
		case filled(r.cells) == 0:
			o.shortRows = o.shortRows || len(r.cells) < width
		case slices.ContainsFunc(part.CSV.LeftOut, func(cells []string) bool { return slices.Equal(cells, fitted(r.cells, width)) }):
			o.shortRows, o.longRows = o.shortRows || len(r.cells) < width, o.longRows || len(r.cells) > width
		default:
			fault = badWidth(path, r.line, strings.Join(r.cells, part.CSV.Separator), len(r.cells), width, first)
		}
		first = false
		return fault == nil
	})
	return errors.Join(fault, err)
}

func (o *oddities) checkQuotes(ctx context.Context, path string, part source.Part) error {
	if part.CSV.Quote == "" {
		return nil
	}
	return readText(ctx, path, part.Compression, part.CSV.Encoding, func(r io.Reader) error {
		reader := newCSVReader(r, part.CSV.Separator)
		for {
			_, err := reader.Read()
			var bad *csv.ParseError
			switch {
			case err == io.EOF:
				return nil
			case errors.Is(err, csv.ErrBareQuote): // as in 12" pipe, which DuckDB reads as it is written
			case errors.As(err, &bad):
				_, next := reader.Read()
				o.badQuote, o.quoteStart, o.quoteLine, o.quoteAtEnd = path, bad.StartLine, bad.Line, next == io.EOF
				return badQuote(path, bad.StartLine)
			case err != nil:
				return err
			}
		}
	})
}

var csvErrorLine = regexp.MustCompile(`CSV Error on Line: (\d+)`)

// explainByDuckDB passes on DuckDB's own account of an error in one of the files.
func explainByDuckDB(err error, part source.Part) error {
	line := 0
	if m := csvErrorLine.FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1]) // the pattern allows only digits
	}
	at := max(0, slices.IndexFunc(part.Paths, func(path string) bool { return namesFile(err, part.Decoded+path) }))
	return faultAt(part.Paths[at], line, "%s", gist(err))
}
