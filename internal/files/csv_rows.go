package files

import (
	"context"
	"encoding/csv"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// No data comes through this file. It uses encoding/csv to see what DuckDB does not show: rows of uneven length above
// the table, and the line on which a row starts.

// row is a CSV row that is not an empty line.
type row struct {
	cells []string // without the spaces around them
	line  int      // where it starts
	above int      // the rows before it as DuckDB counts them, with empty lines
	bytes int
}

// breaks counts the line ends within the row's values.
func (r row) breaks() (n int) {
	for _, cell := range r.cells {
		n += strings.Count(cell, "\n")
	}
	return n
}

func newCSVReader(r io.Reader, separator string) *csv.Reader {
	reader := csv.NewReader(withLineFeeds(r))
	reader.Comma, _ = utf8.DecodeRuneInString(separator)
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = !unicode.IsSpace(reader.Comma)
	return reader
}

// eachRow visits rows, however they are quoted, until visit returns false.
func eachRow(r io.Reader, separator string, visit func(row) bool) error {
	reader := newCSVReader(r, separator)
	reader.LazyQuotes = true
	for inQuotes := 0; ; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		next := row{cells, line, line - 1 - inQuotes, int(reader.InputOffset() - start)}
		inQuotes += next.breaks()
		for i, cell := range cells {
			cells[i] = trimmed(cell)
		}
		if !visit(next) {
			return nil
		}
	}
}

// eachDataRow visits the rows of a file that are below its header.
func eachDataRow(ctx context.Context, path string, part source.Part, visit func(row) bool) error {
	return readText(ctx, path, part.Compression, part.CSV.Encoding, func(r io.Reader) error {
		if part.CSV.Quote == "" {
			r = withoutQuotes{r}
		}
		return eachRow(r, part.CSV.Separator, func(r row) bool { return r.above < part.CSV.Skip || visit(r) })
	})
}

// withoutQuotes hides quotes from encoding/csv, which cannot be told that they are ordinary text.
type withoutQuotes struct {
	io.Reader
}

func (w withoutQuotes) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '"' {
			p[i] = '\''
		}
	}
	return n, err
}

// trimmed drops the spaces that DuckDB's trim drops.
func trimmed(text string) string {
	if n := len(text) - 1; n >= 0 && text[0]-'!' < '~'-'!' && text[n]-'!' < '~'-'!' {
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Zs, r) })
}

// filled counts the cells that have a value.
func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// reach counts the cells up to the last that has a value.
func reach(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// fitted cuts or pads a row to a width.
func fitted(cells []string, width int) []string {
	fit := make([]string, width)
	copy(fit, cells)
	return fit
}

// label is the first value of a row.
func label(cells []string) string {
	for _, cell := range cells {
		if cell != "" {
			return cell
		}
	}
	return ""
}
