package files

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// csvPart is a run of CSV files with one layout and one header.
type csvPart struct {
	source.Part
	header  []string // a cell for each column, all empty where there is no header
	spaced  bool     // a space follows each separator
	totals  []string // the last row, if it is labelled as totals
	columns []*column

	inspected bool // every row is known to have the table's width, or no values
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
		for i, name := range distinctNames(part.header) {
			c := byName[strings.ToLower(name)]
			if c == nil {
				c = &column{index: len(ch.columns), name: name}
				byName[strings.ToLower(name)], ch.columns = c, append(ch.columns, c)
			}
			part.columns = append(part.columns, c)
			if part.header[i] != "" && name != part.header[i] {
				p.notes.add("a further column named %s is read as %q", excerpt(part.header[i]), name)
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
		if err := p.readLeniently(ctx, part, func() error { return p.surveyCSV(ctx, part, ch.columns) }); err != nil {
			return nil, err
		}
	}
	if err := ch.choose(ctx); err != nil {
		return nil, err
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
	err := p.eachTextFile(ctx, func(f textFile) error {
		part, err := p.csvLayout(ctx, f, sniffed)
		if err != nil {
			return err
		}
		if n := len(parts) - 1; n >= 0 && parts[n].totals == nil && part.totals == nil && parts[n].Gzip == part.Gzip &&
			reflect.DeepEqual(parts[n].CSV, part.CSV) && slices.Equal(parts[n].header, part.header) {
			parts[n].Paths = append(parts[n].Paths, f.path)
		} else {
			parts = append(parts, part)
		}
		return nil
	})
	return parts, err
}

// eachTextFile visits the files that are not empty, of which there must be one.
func (p *probe) eachTextFile(ctx context.Context, visit func(textFile) error) error {
	var empty []string
	for _, path := range p.found.files {
		f, err := peek(ctx, path)
		switch {
		case err != nil:
			return err
		case f.blank():
			empty = append(empty, filepath.Base(path))
		default:
			if err := visit(f); err != nil {
				return err
			}
		}
	}
	if len(empty) == len(p.found.files) {
		return faultAt(p.found.files[0], 0, "the file is empty, so it has no columns")
	}
	if len(empty) > 0 {
		p.notes.add("passed over empty files: %s", some(empty))
	}
	return nil
}

// surveyCSV surveys the columns of a part and, in the same pass, finds the rows that are no data. It changes nothing
// if it fails.
func (p *probe) surveyCSV(ctx context.Context, part *csvPart, columns []*column) error {
	width := len(part.header)
	if !part.inspected {
		if _, err := p.db.ExecContext(ctx, sqlgen.DuckDBCheckWidths(part.Part, width)); err != nil {
			return err
		}
	}
	totals, err := p.addsUp(ctx, part)
	if err != nil {
		return err
	}
	// Each kind of row that is left out is counted as if it were one more column.
	blanks, headers, sums := &column{}, &column{}, &column{}
	kind := "CASE"
	leaveOut := func(i int, l source.CSVLayout) {
		kind += fmt.Sprintf(" WHEN %s THEN %d", sqlgen.DuckDBRowLeftOut(l, width), len(columns)+i)
	}
	leaveOut(0, source.CSVLayout{BlankRows: true})
	if filled(part.header) > 1 {
		leaveOut(1, source.CSVLayout{LeftOut: [][]string{part.header}})
	}
	if totals {
		leaveOut(2, source.CSVLayout{LeftOut: [][]string{part.totals}})
	}
	values := fmt.Sprintf("SELECT coalesce(kind, i) AS i, CASE WHEN kind IS NULL THEN v ELSE 'x' END AS v "+
		"FROM (SELECT %s END AS kind, %s FROM %s)", kind, part.unpivot(part.columns), sqlgen.DuckDBCells(part.Part, width))
	if err := p.survey(ctx, values, append(slices.Clip(columns), blanks, headers, sums)); err != nil {
		return err
	}
	if n := blanks.total() / int64(width); n > 0 {
		part.CSV.BlankRows = true
		p.notes.add("left out %s with no values", counted(n, "row"))
	}
	if n := headers.total() / int64(width); n > 0 {
		part.CSV.LeftOut = append(part.CSV.LeftOut, part.header)
		p.notes.add("left out %s of the header", counted(n, "repeat"))
	}
	if totals {
		part.CSV.LeftOut = append(part.CSV.LeftOut, part.totals)
		p.notes.add("left out the last row, %s, which adds up the others; engine.SkipRows keeps it", excerpt(label(part.totals)))
	} else if part.totals != nil {
		p.notes.add("the last row, %s, is read as data, since it is not the sum of the others", excerpt(label(part.totals)))
	}
	return nil
}

// addsUp reports whether a last row that is labelled as totals has the sum of some column. Total is also a company.
func (p *probe) addsUp(ctx context.Context, part *csvPart) (bool, error) {
	if part.totals == nil {
		return false, nil
	}
	isTotals := sqlgen.DuckDBRowLeftOut(source.CSVLayout{LeftOut: [][]string{part.totals}}, len(part.header))
	var cells []string
	for i, cell := range part.totals {
		if valueLike.MatchString(cell) {
			cells = append(cells, sqlgen.DuckDBCell(i))
		}
	}
	if len(cells) == 0 {
		return false, nil
	}
	// The decimal mark is not settled yet, so both are tried.
	query := fmt.Sprintf(`
		SELECT count(*) > 0 FROM (
			SELECT 1 FROM (
				SELECT totals, i, unnest([0, 1]) AS mark, unnest([
					TRY_CAST(regexp_replace(v, '[^\d.-]', '', 'g') AS DOUBLE),
					TRY_CAST(replace(regexp_replace(v, '[^\d,-]', '', 'g'), ',', '.') AS DOUBLE)]) AS n
				FROM (SELECT %s AS totals, unnest(range(%d)) AS i, unnest([%s]) AS v FROM %s))
			GROUP BY i, mark
			HAVING count(*) FILTER (totals) = 1 AND max(n) FILTER (totals) <> 0
				AND abs(sum(n) FILTER (NOT totals) - max(n) FILTER (totals)) < 0.006 + 1e-9 * abs(max(n) FILTER (totals)))`,
		isTotals, len(cells), strings.Join(cells, ", "), sqlgen.DuckDBCells(part.Part, len(part.header)))
	var adds bool
	err := p.db.QueryRowContext(ctx, query).Scan(&adds)
	return adds, err
}

// describe gives the part its stored columns, once they have types.
func (part *csvPart) describe() source.Part {
	described := part.Part
	named := filled(part.header) > 0
	for i, c := range part.columns {
		s := c.stored(c.name, part.header[i])
		if part.CSV.BlankRows || len(part.CSV.LeftOut) > 0 {
			s.Form = source.Spelt // the rows to leave out are known by their text
		}
		if named && part.header[i] == "" && c.given == nil && c.total() == 0 && len(c.words) == 0 {
			s = source.Stored{Type: types.Text} // only a stray separator
		}
		described.Columns = append(described.Columns, s)
	}
	return described
}

// unpivot selects i and v for those of the columns that the part has, or nothing if it has none.
func (part *csvPart) unpivot(columns []*column) string {
	wanted := map[*column]bool{}
	for _, c := range columns {
		wanted[c] = true
	}
	var indexes, cells []string
	for at, c := range part.columns {
		if wanted[c] {
			indexes, cells = append(indexes, strconv.Itoa(c.index)), append(cells, sqlgen.DuckDBCell(at))
		}
	}
	if len(cells) == 0 {
		return ""
	}
	return fmt.Sprintf("unnest([%s]) AS i, unnest([%s]) AS v", strings.Join(indexes, ", "), strings.Join(cells, ", "))
}

func (parts csvCells) query(columns []*column) string {
	var selects []string
	for _, part := range parts {
		unpivot := part.unpivot(columns)
		if unpivot == "" {
			continue
		}
		query := "SELECT " + unpivot + " FROM " + sqlgen.DuckDBCells(part.Part, len(part.header))
		if leftOut := sqlgen.DuckDBRowLeftOut(part.CSV, len(part.header)); leftOut != "" {
			query += " WHERE NOT (" + leftOut + ")"
		}
		selects = append(selects, query)
	}
	return strings.Join(selects, " UNION ALL ")
}

func (parts csvCells) locate(ctx context.Context, c *column, value string) (string, int) {
	for _, part := range parts {
		at := slices.Index(part.columns, c)
		for _, path := range part.Paths {
			line := 0
			// This only adds a line to a message, so a file that cannot be read has none.
			_ = eachDataRow(ctx, path, part.Part, func(r row) bool {
				if at >= 0 && at < len(r.cells) && r.cells[at] == value {
					line = r.line
				}
				return at >= 0 && line == 0
			})
			if line > 0 {
				return path, line
			}
		}
	}
	return parts[0].Paths[0], 0
}
