package files

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/source"
)

const (
	usualRowBytes = 2_000_000 // DuckDB's own limit
	maxRowBytes   = 256 << 20
)

// readLeniently calls read until DuckDB gets through the part's files. Each of DuckDB's lenient settings also hides
// real damage, so one is turned on only when the files have been checked and what is odd about them is harmless.
func (p *probe) readLeniently(ctx context.Context, part *csvPart, read func() error) error {
	l := &part.CSV
	var found oddities
	var quoting error // the fault that another way of quoting is to cure
	for {
		err := read()
		switch {
		case err == nil && l.Quote == "":
			p.notes.add("quotes are read as ordinary text, since they do not enclose whole values")
			return nil
		case err == nil || ctx.Err() != nil || !aboutInput(err):
			return err
		case l.Escape == `\`: // which encoding/csv cannot check
			return explainByDuckDB(err, part.Paths)
		case !part.inspected:
			var fault error
			if found, fault = inspectCSV(ctx, part.Part, len(part.header), err); fault == nil {
				part.inspected, l.ShortRows = true, found.shortRows
				if found.longest >= usualRowBytes {
					l.MaxRowBytes = min(2*found.longest, maxRowBytes)
				}
				l.Serial = l.ShortRows || l.MaxRowBytes > 0 || strings.Contains(err.Error(), "Parallel CSV Reader")
			} else if quoting != nil {
				return quoting
			} else if quoting = fault; found.badQuote == "" || !requote(ctx, part, found) {
				return fault
			}
		case found.strayReturn != nil: // after which DuckDB, if lenient, drops a character
			return found.strayReturn
		case found.mixedLineEnds && !l.MixedLineEnds:
			l.MixedLineEnds, l.Serial = true, true
		case !l.Serial:
			l.Serial = true
		default:
			return explainByDuckDB(err, part.Paths)
		}
	}
}

// requote turns to one of the two other ways of quoting that are in wide use, if there are signs of it.
func requote(ctx context.Context, part *csvPart, found oddities) bool {
	l := &part.CSV
	escaped := firstLine(ctx, found.badQuote, part.Gzip, l.Encoding, func(line []byte) bool {
		return bytes.Contains(line, []byte(`\"`))
	})
	switch {
	case escaped > 0 && escaped <= found.quoteLine && escaped >= found.quoteStart: // as Spark and MySQL write
		l.Escape = `\`
	case l.Separator == "\t" && l.QuotedEmpty && found.quoteStart == found.quoteLine && !found.quoteAtEnd:
		l.Quote, l.Escape = "", ""
	default:
		return false
	}
	return true
}

// oddities is what an inspection found out about files that DuckDB would not read.
type oddities struct {
	shortRows, mixedLineEnds bool
	longest                  int   // bytes in a row
	strayReturn              error // about a line that ends in a bare carriage return, in a file where others do not

	badQuote              string // the file that has one
	quoteStart, quoteLine int    // where its row starts, and where it goes wrong
	quoteAtEnd            bool   // that is on the file's last line
}

// inspectCSV looks for the cause of DuckDB's error. DuckDB's own line numbers count rows, and its reasons can be off.
func inspectCSV(ctx context.Context, part source.Part, width int, cause error) (oddities, error) {
	var found oddities
	quotesFirst := strings.Contains(cause.Error(), "unterminated quote") || strings.Contains(cause.Error(), "Maximum line size")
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

func notUTF8(path string, line int) error {
	return faultAt(path, line, `the text is not UTF-8; say what it is, as in engine.Encoding("windows-1252"), or save the file as UTF-8`)
}

// checkText checks the encoding, and looks at the line ends.
func (o *oddities) checkText(ctx context.Context, path string, part source.Part) error {
	encoding := part.CSV.Encoding
	line := firstLine(ctx, path, part.Gzip, encoding, func(line []byte) bool {
		return !utf8.Valid(line) || encoding != "utf-8" && bytes.ContainsFunc(line, func(r rune) bool {
			return encoding == "latin-1" && r >= 0x80 && r < 0xA0 || r > 0xFFFF
		})
	})
	switch {
	case line > 0 && encoding == "latin-1":
		return faultAt(path, line, "the text has a character outside Latin-1, such as € or a curly quote; save the file as UTF-8")
	case line > 0 && encoding == "utf-16":
		return faultAt(path, line, "the text has a character, such as an emoji, that cannot be read in UTF-16; save the file as UTF-8")
	case line > 0:
		return notUTF8(path, line)
	}
	return readText(ctx, path, part.Gzip, encoding, func(r io.Reader) error {
		var feeds, pairs, firstReturn int
		in := bufio.NewReaderSize(r, tailBytes)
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
			o.strayReturn = faultAt(path, firstReturn, "the line ends in a bare carriage return, and others in a line feed; "+
				"save the file with one kind of line end")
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
		default:
			advice := "the row may be cut short, or be no part of the table"
			if len(r.cells) > width {
				advice = "a value that has the separator in it needs quotes"
			}
			if first {
				advice += ", or else engine.SkipRows and engine.Separator can say where and how the table starts"
			}
			fault = faultAt(path, r.line, "%s has %s where the table has %d; %s",
				excerpt(strings.Join(r.cells, part.CSV.Separator)), counted(len(r.cells), "field"), width, advice)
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
	return readText(ctx, path, part.Gzip, part.CSV.Encoding, func(r io.Reader) error {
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
				return faultAt(path, bad.StartLine, "a quoted value is not closed, or has text after its closing quote; "+
					"the file may be cut short, or a quote inside the value may need doubling")
			case err != nil:
				return err
			}
		}
	})
}

var csvErrorLine = regexp.MustCompile(`CSV Error on Line: (\d+)`)

// explainByDuckDB passes on DuckDB's own account of an error in one of the files.
func explainByDuckDB(err error, paths []string) error {
	line := 0
	if m := csvErrorLine.FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1]) // the pattern allows only digits
	}
	at := max(0, slices.IndexFunc(paths, func(path string) bool { return namesFile(err, path) }))
	return faultAt(paths[at], line, "%s", gist(err))
}
