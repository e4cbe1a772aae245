package files

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// column is a CSV column or a plain value in JSON records, whose type is to be found from its text.
type column struct {
	index int
	name  string      // a dotted path in JSON
	given *types.Type // by the user

	someNumbers bool // JSON has some of its values as numbers, so text among them may spell one
	someFloats  bool // some of those have a fraction or an exponent

	cells  tally // what a workbook says of its values
	digest digest

	count   [classCount]int64
	example [classCount]string // the least, so that it is the same on every run
	words   []string           // the null words that occur
	padded  bool               // some value has spaces around it
	guarded bool               // some value matches source.Guarded
	fine    bool               // some timestamp is finer than a microsecond
	long    bool               // some number with groups of thousands has more digits than a float holds
	whole   int                // the most characters before the decimal mark of a number
	scale   [classCount]int    // the most after it, or after what may be it

	typ      *types.Type
	spelling source.Spelling
}

// values counts the values whose class passes a test.
func (c *column) values(test func(class) bool) int64 {
	var n int64
	for k, count := range c.count {
		if k := class(k); k != empty && k != nullWord && test(k) {
			n += count
		}
	}
	return n
}

func (c *column) total() int64 { return c.values(func(class) bool { return true }) }

func (c *column) only(test func(class) bool) bool { return c.values(test) == c.total() }

func (c *column) has(classes ...class) bool { return c.values(among(classes...)) > 0 }

// sample returns a value whose class passes a test.
func (c *column) sample(test func(class) bool) string {
	for k := range classCount {
		if c.has(k) && test(k) {
			return c.example[k]
		}
	}
	return ""
}

// cells is the text of a table.
type cells interface {
	// values asks for the text of these columns, in each part that has some of them.
	values(columns []*column) []Values
}

// survey counts the classes in each column, in one pass whatever their number. It adds to what they have counted.
func (p *probe) survey(ctx context.Context, values []Values, columns []*column) error {
	digests, values, err := p.reader.digests(ctx, values, len(columns))
	if err == nil {
		err = p.surveyOf(ctx, values, columns, "texts", "t", p.nullWords())
	}
	if err != nil {
		return err
	}
	for i, c := range columns {
		c.digest.add(digests[i], len(columns))
	}
	return nil
}

// nullWords lists the words that may mean NULL.
func (p *probe) nullWords() []string {
	if p.asked.NullWords == nil && p.found.format == source.CSV {
		return usualNullWords
	}
	return p.asked.NullWords
}

// surveyOf surveys a table that is made from texts and has the same columns, of which one gives the examples.
func (p *probe) surveyOf(ctx context.Context, values []Values, columns []*column, table, examples string, nullWords []string) error {
	query := fmt.Sprintf(`
		SELECT i, class, CAST(sum(%[13]s) AS BIGINT), min(%[11]s) AS example, bool_or(%[1]s(t) < %[1]s(v)),
			bool_or(CASE WHEN starts_with(v, '''') THEN regexp_matches(v, %[12]s) ELSE false END),
			bool_or(CASE WHEN class IN (%[2]d, %[3]d) AND %[1]s(t) > 26 THEN regexp_matches(t, '\.\d{6}0*[1-9]') ELSE false END),
			bool_or(CASE WHEN class BETWEEN %[8]d AND %[9]d THEN regexp_full_match(t, '(\D*\d){16,}')
				WHEN class BETWEEN %[9]d AND %[5]d THEN regexp_full_match(t, '(\D*\d){17,}\D?[1-9]0*') ELSE false END),
			max(CASE WHEN mark > 0 THEN mark - 1 ELSE %[1]s(t) END), max(CASE WHEN mark > 0 THEN length(t) - mark ELSE 0 END)
		FROM (
			SELECT *, CASE WHEN class BETWEEN %[4]d AND %[5]d AND class NOT BETWEEN %[8]d AND %[9]d
				THEN greatest(strpos(t, '.'), strpos(t, ',')) END AS mark
			FROM (SELECT *, %[6]s AS class FROM %[10]s))
		GROUP BY i, class, CASE WHEN class = %[7]d THEN t END
		ORDER BY i, class, example`,
		p.reader.length(), isoTimestamp, isoZoned, pointOrGroup, spaceGroupsComma, classify(nullWords, p.reader.length()), nullWord,
		commaGroups, spaceGroups, table, examples, quote.Text(source.Guarded), p.reader.weight())
	var (
		i, whole, scale             int
		k                           class
		n                           int64
		example                     string
		padded, guarded, fine, long bool
	)
	counted := map[int]*column{} // on copies, since a pass may fail after some of its rows
	err := p.reader.pass(ctx, values, query, []any{&i, &k, &n, &example, &padded, &guarded, &fine, &long, &whole, &scale}, func() error {
		if counted[i] == nil {
			counted[i] = new(*columns[i])
		}
		c := counted[i]
		if c.count[k] == 0 {
			c.example[k] = example
		}
		c.count[k] += n
		c.padded, c.guarded, c.fine, c.long = c.padded || padded, c.guarded || guarded, c.fine || fine, c.long || long
		if k == nullWord && !slices.Contains(c.words, example) {
			c.words = append(c.words, example)
		}
		if k.number() {
			c.whole, c.scale[k] = max(c.whole, whole), max(c.scale[k], scale)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, c := range counted {
		*columns[i] = *c
	}
	return nil
}

// trial asks whether every value of a column meets a condition on t, the value without spaces around it.
type trial struct {
	column    *column
	condition string

	passes int64
	failed bool
	misfit string // the least value that fails
}

// try runs all the trials in one pass, given the grain that their conditions need. Empty values and null words take no part.
func (p *probe) try(ctx context.Context, text cells, needed grain, trials []*trial) error {
	if len(trials) == 0 {
		return nil
	}
	var columns []*column
	var conditions, nullWords []string
	indexes := map[string][]string{}
	byColumn := map[int][]*trial{}
	for _, t := range trials {
		if byColumn[t.column.index] == nil {
			columns, nullWords = append(columns, t.column), append(nullWords, t.column.words...)
		}
		if indexes[t.condition] == nil {
			conditions = append(conditions, t.condition)
		}
		byColumn[t.column.index] = append(byColumn[t.column.index], t)
		indexes[t.condition] = append(indexes[t.condition], strconv.Itoa(t.column.index))
	}
	var i int
	passes, misfits := make([]int64, len(conditions)), make([]string, len(conditions))
	tests, summaries, dst := []string{"i", "t", p.reader.weight() + " AS n"}, []string{"i"}, []any{&i}
	for k, condition := range conditions {
		tests = append(tests, fmt.Sprintf("CASE WHEN i IN (%s) THEN coalesce(%s, false) END AS ok%d",
			strings.Join(indexes[condition], ", "), condition, k))
		summaries = append(summaries, fmt.Sprintf("CAST(sum(CASE WHEN ok%d THEN n ELSE 0 END) AS BIGINT), coalesce(min(CASE WHEN NOT ok%[1]d THEN t END), '')", k))
		dst = append(dst, &passes[k], &misfits[k])
	}
	slices.Sort(nullWords)
	query := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM texts WHERE t NOT IN (%s)) GROUP BY i",
		strings.Join(summaries, ", "), strings.Join(tests, ", "), quote.Texts(append(slices.Compact(nullWords), "")))
	return p.reader.pass(ctx, valuesAt(needed, text, columns), query, dst, func() error {
		for _, t := range byColumn[i] {
			k := slices.Index(conditions, t.condition)
			t.passes, t.failed, t.misfit = passes[k], misfits[k] != "", misfits[k]
		}
		return nil
	})
}
