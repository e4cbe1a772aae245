package files

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// csvPart is a run of CSV files with one layout and one header.
type csvPart struct {
	source.Part
	header  []string   // a cell for each column, all empty where there is no header
	repeats [][]string // the rows that would be the header again
	spaced  bool       // a space follows each separator
	wrapped bool       // a quoted value above the data has a line end
	totals  []string   // the last row, if it is labelled as totals
	footer  [][]string // the rows below that, cut or padded to the table's width
	columns []*column
	written *written // nil unless Write could have made the files
	loose   bool     // rows above and below the table may be left out unasked
	exact   bool     // every row below the header is data, even a blank one

	cells, totalCells []tally // of a sheet: for each column, and for its cell in the row of totals

	longEnds  []string // the files in whose tail no row is seen to start
	inspected bool     // every row is known to have the table's width, or no values
}

// csvCells is the text of CSV files.
type csvCells []*csvPart

func (p *probe) csv(ctx context.Context) ([]source.Part, error) {
	parts, err := p.csvParts(ctx)
	if err != nil {
		return nil, err
	}
	ch := chooser{probe: p, text: parts}
	byName := map[string]*column{}
	for _, part := range parts {
		keys := p.namesOf(part)
		for i, name := range distinctNames(keys) {
			c := byName[strings.ToLower(name)]
			if c == nil {
				c = &column{index: len(ch.columns), name: name}
				byName[strings.ToLower(name)], ch.columns = c, append(ch.columns, c)
			}
			part.columns = append(part.columns, c)
			if keys[i] != "" && name != keys[i] {
				p.notes.add("a further column named %s is read as %q", excerpt(keys[i]), name)
			}
		}
		ch.spaced = ch.spaced || part.spaced
		if !strings.Contains(ch.separators, part.CSV.Separator) {
			ch.separators += part.CSV.Separator
		}
	}
	if err := p.asked.giveTypes(ch.columns); err != nil {
		return nil, faultAt(p.found.path, 0, "%v", err)
	}
	for _, part := range parts {
		if err := p.reader.readCSV(ctx, part, func() error { return p.surveyCSV(ctx, part, ch.columns) }); err != nil {
			return nil, err
		}
		if part.CSV.Quote == "" {
			p.notes.add("quotes are read as ordinary text, since they do not enclose whole values")
		}
	}
	for _, part := range parts {
		if err := p.followMarks(ctx, part); err != nil {
			return nil, err
		}
	}
	for _, c := range ch.columns {
		p.followCells(c)
	}
	if err := ch.choose(ctx); err != nil {
		return nil, err
	}
	for _, c := range ch.columns {
		p.noteTyped(c)
	}
	described := make([]source.Part, len(parts))
	for i, part := range parts {
		described[i] = part.describe()
	}
	return described, nil
}

// csvParts finds the layout of each file, and joins neighbours that agree.
func (p *probe) csvParts(ctx context.Context) (csvCells, error) {
	var parts csvCells
	sniffed := map[string]string{}
	layout := func(ctx context.Context, f Ends) (*csvPart, error) { return p.csvLayout(ctx, f, sniffed) }
	if p.sheets != nil {
		layout = p.sheets.layout
	}
	err := p.eachTextFile(ctx, func(f Ends) error {
		part, err := layout(ctx, f)
		if err != nil {
			return err
		}
		if len(f.Tail) == TailBytes && !startsRow(linesOf(f.end)) {
			part.longEnds = part.Paths[:1:1]
		}
		if n := len(parts) - 1; n >= 0 && parts[n].totals == nil && part.totals == nil && part.footer == nil &&
			parts[n].Compression == part.Compression && parts[n].Decoded == part.Decoded && parts[n].exact == part.exact &&
			reflect.DeepEqual(parts[n].CSV, part.CSV) && slices.Equal(parts[n].header, part.header) && len(parts[n].repeats) == len(part.repeats) {
			parts[n].Paths, parts[n].wrapped = append(parts[n].Paths, f.Path), parts[n].wrapped || part.wrapped
			parts[n].written.add(part.written)
			for i, t := range part.cells {
				parts[n].cells[i].add(t)
			}
			parts[n].longEnds = append(parts[n].longEnds, part.longEnds...)
		} else {
			parts = append(parts, part)
		}
		return nil
	})
	return parts, err
}

// surveyCSV surveys the columns of a part and, in the same pass, finds the rows that are no data. It changes nothing
// if it fails.
func (p *probe) surveyCSV(ctx context.Context, part *csvPart, columns []*column) error {
	width := len(part.header)
	totals, err := p.addsUp(ctx, part)
	if err != nil {
		return err
	}
	// Each kind of row that is left out is counted as if it were one more column.
	blanks, headers, sums, footers := &column{}, &column{}, &column{}, &column{}
	values := part.values(part.columns)
	if !part.exact {
		values.Apart = []Apart{{source.CSVLayout{BlankRows: true, NullRows: part.CSV.NullRows}, len(columns)}}
	}
	if part.repeats != nil {
		values.Apart = append(values.Apart, Apart{source.CSVLayout{LeftOut: part.repeats}, len(columns) + 1})
	}
	if totals {
		values.Apart = append(values.Apart, Apart{source.CSVLayout{LeftOut: [][]string{part.totals}}, len(columns) + 2})
	}
	if part.footer != nil {
		values.Part.CSV.LeftOut = nil
		values.Apart = append(values.Apart, Apart{source.CSVLayout{LeftOut: part.footer}, len(columns) + 3})
	}
	if err := p.survey(ctx, []Values{values}, append(slices.Clip(columns), blanks, headers, sums, footers)); err != nil {
		return err
	}
	if n := footers.total() / int64(width); n > int64(len(part.footer)) && p.asked.Footer != "" {
		return faultAt(part.Paths[0], 0, "a row of the footer is also in the table, so engine.Footer cannot tell them apart; remove the footer")
	} else if n > 0 {
		p.notes.add("left out %s below the table, starting with %s", wording.Counted(n, "row"), excerpt(label(part.footer[0])))
	}
	if n := blanks.total() / int64(width); n > 0 {
		part.CSV.BlankRows = true
		p.notes.add("left out %s with no values", wording.Counted(n, "row"))
	}
	if n := headers.total() / int64(width); n > 0 {
		part.CSV.LeftOut = append(part.CSV.LeftOut, part.repeats...)
		p.notes.add("left out %s of the header", wording.Counted(n, "repeat"))
	}
	if totals {
		part.CSV.LeftOut = append(part.CSV.LeftOut, part.totals)
		p.notes.add("left out the last row, %s, which adds up the others; engine.SkipRows keeps it", excerpt(label(part.totals)))
	} else if part.totals != nil {
		p.notes.add("the last row, %s, is read as data, since it is not the sum of the others", excerpt(label(part.totals)))
	}
	for i, t := range part.cells {
		if part.columns[i].cells.add(t); !totals {
			part.columns[i].cells.add(part.totalCells[i])
		}
	}
	return nil
}

// addsUp reports whether a last row that is labelled as totals has the sum of some column. Total is also a company.
func (p *probe) addsUp(ctx context.Context, part *csvPart) (bool, error) {
	if part.totals == nil {
		return false, nil
	}
	width := len(part.header)
	values := Values{Format: source.CSV, Part: part.Part, Width: width}
	values.Apart = []Apart{{source.CSVLayout{LeftOut: [][]string{part.totals}}, width}}
	for i, cell := range part.totals {
		if _, amount := currencyOf(cell); amount || valueLike.MatchString(cell) {
			values.Places = append(values.Places, Place{Index: i, Cell: i})
		}
	}
	if len(values.Places) == 0 {
		return false, nil
	}
	// The decimal mark is not settled yet, so both are tried.
	const withPoint, withComma = `\pL\.|[^\d.]`, `[^\d,]`
	const sum = "coalesce(sum(TRY_CAST(replace(regexp_replace(v, '%s', '', 'g'), ',', '.') AS DOUBLE) * " +
		"CASE WHEN regexp_matches(v, '[" + source.Negative + "]') THEN -1 ELSE 1 END), 0)"
	query := fmt.Sprintf("SELECT i, count(*), "+sum+", "+sum+" FROM texts GROUP BY i", withPoint, withComma)
	var (
		i, n, apart int
		sums        [2]float64
		adds        bool
	)
	err := p.reader.pass(ctx, []Values{values}, query, []any{&i, &n, &sums[0], &sums[1]}, func() error {
		if i == width {
			apart += n
			return nil
		}
		for mark, others := range []string{withPoint, withComma} {
			text := strings.ReplaceAll(regexp.MustCompile(others).ReplaceAllString(part.totals[i], ""), ",", ".")
			total, err := strconv.ParseFloat(text, 64)
			if strings.ContainsAny(part.totals[i], source.Negative) {
				total = -total
			}
			adds = adds || err == nil && total != 0 && math.Abs(sums[mark]-total) < 0.006+1e-9*math.Abs(total)
		}
		return nil
	})
	return apart == len(values.Places) && adds, err
}

// describe gives the part its stored columns, once they have types.
func (part *csvPart) describe() source.Part {
	described := part.Part
	named := filled(part.header) > 0
	for i, c := range part.columns {
		s := c.stored(c.name, part.header[i])
		s.Spelling.Guarded = c.guarded && part.written != nil && part.written.guards
		if s.Spelling.Guarded || part.CSV.NullRows && i == 0 || part.CSV.BlankRows || len(part.CSV.LeftOut) > 0 {
			s.Form = source.Spelt // the rows to leave out are known by their text
		}
		if named && part.header[i] == "" && c.given == nil && c.total() == 0 && len(c.words) == 0 {
			s = source.Stored{Type: types.Text} // only a stray separator
		}
		described.Columns = append(described.Columns, s)
	}
	return described
}

// values asks for the text of those of the columns that the part has.
func (part *csvPart) values(columns []*column) Values {
	wanted := map[*column]bool{}
	for _, c := range columns {
		wanted[c] = true
	}
	values := Values{Format: source.CSV, Part: part.Part, Width: len(part.header)}
	for at, c := range part.columns {
		if wanted[c] {
			values.Places = append(values.Places, Place{Index: c.index, Cell: at})
		}
	}
	return values
}

func (parts csvCells) values(columns []*column) []Values {
	var all []Values
	for _, part := range parts {
		if values := part.values(columns); len(values.Places) > 0 {
			all = append(all, values)
		}
	}
	return all
}
