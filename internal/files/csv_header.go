package files

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// mostTitleRows is the number of rows with values that may stand above a header that is found without help.
const mostTitleRows = 50

var (
	// valueLike matches numbers, amounts, dates and times, which are seldom names.
	valueLike = regexp.MustCompile(`^([-+(]?\.?\d[\d.,:/'\pZ+-]*([eE][+-]?\d+|T[\d:.+-]+Z?|[%)])?|` + amountPattern(`[A-Z]{0,2}\p{Sc}`) + `)$`)
	period    = regexp.MustCompile(`^(19|20)\d\d(-\d\d){0,2}$`)
	dateLike  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d\d?\.\d\d?\.\d{4})$`)
	figure    = regexp.MustCompile(`^-?\d+([.,]\d+)?$`)
	unit      = regexp.MustCompile(`^([\[(].*[\])]|\D{1,8}|\pL{1,3}[23](/\pL{1,3})?)$`)

	// wordyValues match the kinds of value that may have letters: booleans, and dates or times.
	wordyValues = []*regexp.Regexp{
		regexp.MustCompile(`^(?i:true|false)$`),
		regexp.MustCompile(`\d:\d\d|\d[ /-]?` + monthName + `[ ,/-]*\d\d|^` + monthName + ` \d\d?,? \d{4}$`),
	}
)

// findHeader sets the header of a part and the rows to skip, and returns the table's first row.
func (p *probe) findHeader(rows []row, part *csvPart) row {
	if n := titleRows(rows); n > 0 && part.loose {
		p.notes.add("skipped %s above the table, starting with %s", wording.Counted(rows[n].above, "row"), excerpt(label(rows[0].cells)))
		rows = rows[n:]
	}
	top, below := rows[0], rows[1:]

	// Stray separators may end the header, the other rows, or both.
	width, _ := usualWidth(below)
	if width < reach(top.cells) || slices.ContainsFunc(below, func(r row) bool { return len(r.cells) != width || reach(r.cells) > len(top.cells) }) {
		width = len(top.cells)
	}
	part.header = make([]string, width)

	present := isHeader(top.cells, below) || part.written.sure()
	switch {
	case p.asked.Header != nil:
		present = *p.asked.Header
	case !present:
		p.notes.add("the first row looks like data, so the columns are numbered; engine.Header(true) takes names from it")
	case part.written.sure():
	case slices.ContainsFunc(top.cells, valueLike.MatchString):
		p.notes.add("the first row has numbers, but is read as the header; engine.Header(false) makes it data")
	case !namesOverValues(top.cells, below) && gapOverValues(top.cells, below):
		p.notes.add("the first row has no name over a column of values, but is read as the header; engine.Header(false) makes it data")
	}
	if !present {
		part.CSV.Skip = top.above
		return top
	}
	copy(part.header, top.cells)
	part.CSV.Skip = top.above + 1
	if part.loose && p.asked.NullWords == nil && len(below) > 2 && isUnits(below[0].cells, below[1:]) {
		part.CSV.Skip = below[0].above + 1
		p.notes.add("left out the row under the header, which has units such as %s; engine.SkipRows keeps it",
			excerpt(label(below[0].cells)))
	}
	return top
}

// titleRows counts the rows above the header. To lose a row in silence is worse than to fail on it, so a row is
// taken for a title only on positive signs.
func titleRows(rows []row) int {
	width, _ := usualWidth(rows)
	most := 0         // values in a row above, other than in remarks
	remarks := true   // every row above starts with #
	captions := true  // every row above has a value in its first cell only, and is padded to the table's width
	outsiders := true // no row above has the table's width
	for i, r := range rows[:min(len(rows), mostTitleRows+1)] {
		n := filled(r.cells)
		if i > 0 && n > 1 && reach(r.cells) <= width && len(r.cells) >= width-1 && !isRemark(r, width) {
			apart := r.above > rows[i-1].above+1
			names := couldBeNames(r.cells) || datesOverFigures(r.cells, rows[i+1:])
			switch {
			case remarks && (outsiders || captions || most == 0),
				names && n > most && (apart || captions),
				names && apart && outsiders && len(r.cells) == width,
				names && n > most && most <= max(2, n/2) && namesOverValues(r.cells, rows[i+1:]),
				most == 1 && outsiders && apart:
				return i
			}
		}
		if !isRemark(r, width) {
			most = max(most, n)
		}
		remarks = remarks && isRemark(r, width)
		captions = captions && reach(r.cells) == 1 && len(r.cells) == width
		outsiders = outsiders && len(r.cells) != width
		if n >= width && !isRemark(r, width) {
			break
		}
	}
	return 0
}

// isRemark reports whether a row starts with # and is no header such as "#id,name".
func isRemark(r row, width int) bool {
	return strings.HasPrefix(r.cells[0], "#") && (len(r.cells) != width || reach(r.cells) == 1 && width > 1)
}

// isHeader reports whether the first row of a table names its columns. Over nothing but text it is taken to.
func isHeader(cells []string, below []row) bool {
	return couldBeNames(cells) && !startsWordyValues(cells, below) || namesOverValues(cells, below) || datesOverFigures(cells, below)
}

// datesOverFigures reports whether the values in a row are all dates, each over a column of plain numbers, as in a table with a
// column for each month.
func datesOverFigures(cells []string, below []row) (found bool) {
	for i, cell := range cells {
		if !valueLike.MatchString(cell) {
			continue
		}
		other := func(r row) bool {
			return i < len(r.cells) && valueLike.MatchString(r.cells[i]) && !figure.MatchString(r.cells[i])
		}
		if !dateLike.MatchString(cell) || !columnOfValues(below, i) || slices.ContainsFunc(below, other) {
			return false
		}
		found = true
	}
	return found
}

// startsWordyValues reports whether a row has a value such as true or 31 Jan 2024 over a column of the same kind.
func startsWordyValues(cells []string, below []row) bool {
	for i, cell := range cells {
		for _, kind := range wordyValues {
			alike := func(r row) bool { return i < len(r.cells) && kind.MatchString(r.cells[i]) }
			other := func(r row) bool { return i < len(r.cells) && isWord(r.cells[i]) && !alike(r) }
			if isWord(cell) && kind.MatchString(cell) && slices.ContainsFunc(below, alike) && !slices.ContainsFunc(below, other) {
				return true
			}
		}
	}
	return false
}

// couldBeNames reports whether a row has no numbers, or only a series that heads columns: 2019, 2020, or 0, 1, 2.
func couldBeNames(cells []string) bool {
	values := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !valueLike.MatchString(cell) })
	periods, positions := len(values) > 1, len(values) > 1 && cells[0] == ""
	for i, v := range values {
		periods = periods && period.MatchString(v) && (i == 0 || values[i-1] < v)
		positions = positions && v == strconv.Itoa(i)
	}
	return len(values) == 0 || periods && (len(values) > 2 || len(values[0]) == len("2019")) || positions
}

// namesOverValues reports whether some word in a row stands over a column of numbers or dates.
func namesOverValues(cells []string, below []row) bool {
	for i, cell := range cells {
		if isWord(cell) && columnOfValues(below, i) {
			return true
		}
	}
	return false
}

// gapOverValues reports whether a row has a missing value over a column of numbers or dates. An empty first cell does not
// count, since that is how an index is headed.
func gapOverValues(cells []string, below []row) bool {
	for i, cell := range cells {
		if !isWord(cell) && (i > 0 || cell != "") && columnOfValues(below, i) {
			return true
		}
	}
	return false
}

func isWord(cell string) bool {
	return cell != "" && !valueLike.MatchString(cell) && !slices.Contains(usualNullWords, cell) &&
		!slices.Contains([]string{"nan", "inf", "-inf", "infinity", "-infinity"}, strings.ToLower(cell))
}

func columnOfValues(rows []row, i int) bool {
	values := 0
	for _, r := range rows {
		if i < len(r.cells) && isWord(r.cells[i]) {
			return false
		} else if i < len(r.cells) && valueLike.MatchString(r.cells[i]) {
			values++
		}
	}
	return values > 0
}

// isUnits reports whether a row has nothing but short words, all over columns of numbers.
func isUnits(cells []string, below []row) bool {
	for i, cell := range cells {
		if cell != "" && (!isWord(cell) || !unit.MatchString(cell) || !columnOfValues(below, i)) {
			return false
		}
	}
	return len(cells) > 1
}
