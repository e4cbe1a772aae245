package files

// This file has the marks by which Write keeps text as text in CSV, and finds them again. The marks are quotes that CSV does
// not need, so other programs read the same cells with them as without.

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// These mean the same in RE2 and in Java.
const (
	// Text that matches Guardable gets an apostrophe in front, unless it is just a SignedNumber. It is what a spreadsheet would
	// run, and what Read would take for guarded text.
	Guardable    = `^'*` + source.FormulaStart + `|` + source.Guarded
	SignedNumber = `^[+-]\d+(\.\d+)?\z`

	// Mistakable matches text that Read might take for a number, an amount, a date, a boolean or a label of totals.
	Mistakable = `^\pZ*(([A-Z]{1,3}\p{Sc}|[A-Z]{3}|` + shortCurrency + `|` + monthName + `)?[^\pL]*\d|[^\pL]*\p{Sc}|` +
		`(?i:true|false|nan|[+-]?inf(inity)?|` + totalsWord + `)\pZ*\z)`

	needQuotes = "\"\r\n#"
	separators = ",;\t|"
)

var (
	guardable, guarded       = regexp.MustCompile(Guardable), regexp.MustCompile(source.Guarded)
	signedNumber, mistakable = regexp.MustCompile(SignedNumber), regexp.MustCompile(Mistakable)
	dateOrTime               = regexp.MustCompile(`^` + isoDay + `|\d:\d\d`)
)

// QuotedFor returns the characters for which a value gets quotes, in a table of some width. In a single column nothing
// else shows which is the separator.
func (t Target) QuotedFor(width int) string {
	if width == 1 {
		return needQuotes + separators
	}
	return needQuotes + t.Separator
}

// Heading returns a column's name as the file is to have it, in CSV with its quotes.
func (t Target) Heading(name string) string {
	if t.Format != source.CSV {
		return name
	}
	guard := t.Guard && guardable.MatchString(name) && !signedNumber.MatchString(name)
	if guard {
		name = "'" + name
	}
	if guard || mistakable.MatchString(name) || strings.ContainsAny(name, t.QuotedFor(1)+"\uFEFF") || name != trimmed(name) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

// written is what the quotes say in a file that has them just where Write puts them.
type written struct {
	names  []string // the first row, with the spaces that are within quotes
	text   []bool   // for each column, whether it has values that are quoted for being Mistakable
	guards bool     // values that match source.Guarded occur, and all have quotes, to the end of the files
	marked bool     // some quotes are Write's own, so the file is more than one that happens to fit
}

// asWritten returns nil unless Write could have made the start of a file.
func (h head) asWritten(separator string) *written {
	if separator != "," && separator != "\t" {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(h.text))
	reader.Comma, _ = utf8.DecodeRuneInString(separator)
	var w written
	var bare, inQuotes [][]string // the cells of each column, below the header
	var someBare, someGuard bool
	for first := true; ; first = false {
		cells, err := reader.Read()
		if err == io.EOF || !h.whole && reader.InputOffset() == int64(len(h.text)) {
			break
		} else if err != nil {
			return nil
		}
		if first {
			bare, inQuotes = make([][]string, len(cells)), make([][]string, len(cells))
		}
		for i, cell := range cells {
			line, column := reader.FieldPos(i)
			quoted := strings.HasPrefix(h.lines[line-1][column-1:], `"`)
			switch {
			case first && quoted:
				w.names = append(w.names, cell)
			case first:
				w.names = append(w.names, trimmed(cell))
			case quoted:
				inQuotes[i] = append(inQuotes[i], cell)
			default:
				bare[i] = append(bare[i], cell)
			}
			switch {
			case cell == "" || strings.ContainsAny(cell, needQuotes) || strings.Contains(cell, separator):
			case cell[0] == '\'' && guarded.MatchString(cell):
				if !quoted {
					return nil
				}
				someGuard, w.marked = true, true
			case !quoted:
				if first && mistakable.MatchString(cell) {
					return nil
				}
				someBare = true
			case strings.ContainsAny(cell, separators+"\uFEFF"): // which spreadsheets quote too
			case !first && dateOrTime.MatchString(cell) && mistakable.MatchString(cell): // which databases quote too
			case mistakable.MatchString(cell) || first && cell != trimmed(cell):
				w.marked = true
			default:
				return nil
			}
		}
	}
	for i := range bare {
		w.text = append(w.text, w.marked && slices.ContainsFunc(inQuotes[i], mistakable.MatchString))
		if w.text[i] && slices.ContainsFunc(bare[i], mistakable.MatchString) {
			return nil
		}
	}
	// Other programs quote everything, or everything below the header.
	if !someGuard && (!someBare || len(bare) > 1 && slices.Contains(w.text, true) && len(slices.Concat(bare...)) == 0) {
		return nil
	}
	return &w
}

// add takes in the marks of another file of the same part.
func (w *written) add(other *written) {
	for i := 0; w != nil && i < len(w.text); i++ {
		w.text[i] = w.text[i] || other.text[i]
	}
}

// sure reports whether a file is known to be Write's, and so to have a header, and no title, units, totals or footer.
func (w *written) sure() bool { return w != nil && w.marked }

// namesOf returns the names of a part's columns, as Write meant them if it made the files.
func (p *probe) namesOf(part *csvPart) []string {
	if part.written == nil {
		return part.header
	}
	names := slices.Clone(part.written.names)
	for i, name := range names {
		if !p.asked.KeepApostrophes && guarded.MatchString(name) {
			names[i] = name[1:]
			p.notes.about(names[i], unguarded)
		}
	}
	return names
}

const unguarded = "read without the apostrophe that Write puts before text such as =1+1; engine.KeepApostrophes keeps it"

// followMarks does what Write's marks say of a part that has been surveyed, unless the user has said otherwise.
func (p *probe) followMarks(ctx context.Context, part *csvPart) error {
	if part.written == nil {
		return nil
	}
	part.CSV.NullRows = part.columns[0].count[empty] > 0
	if !p.asked.KeepApostrophes && slices.ContainsFunc(part.columns, func(c *column) bool { return c.guarded }) {
		bare, err := p.reader.bareGuard(ctx, part.values(part.columns))
		if err != nil {
			return err
		}
		part.written.guards = !bare
	}
	for i, c := range part.columns {
		if c.guarded && part.written.guards {
			p.notes.about(c.name, unguarded)
		}
		if part.written.text[i] && c.given == nil && p.asked.DateFormat == "" && p.asked.DecimalMark == "" {
			if c.given = types.Text; !c.has(plainText, leadingZero) {
				p.notes.about(c.name, "text, since its values have quotes that others in the file do not; engine.ColumnType can say otherwise")
			}
		}
	}
	return nil
}
