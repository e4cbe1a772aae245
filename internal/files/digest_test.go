package files

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// streamOf is a Stream that deals the rows to two threads.
func streamOf(db *sql.DB) Stream {
	return func(ctx context.Context, statement string, texts int, yield func(Batch) error) error {
		var number int64
		var halves [2]Batch
		var nulls [2][][]bool
		row, dst, rows := make([]sql.NullString, texts), []any{&number}, 0
		for i := range row {
			dst = append(dst, &row[i])
		}
		for h := range halves {
			halves[h] = Batch{Texts: make([][]string, texts), Null: func(column, row int) bool { return nulls[h][row][column] }}
		}
		err := (&probe{db: db}).each(ctx, statement, dst, func() error {
			half, null := &halves[rows%2], make([]bool, texts)
			for i, text := range row {
				half.Texts[i], null[i] = append(half.Texts[i], text.String), !text.Valid
			}
			half.Numbers, nulls[rows%2] = append(half.Numbers, number), append(nulls[rows%2], null)
			rows++
			return nil
		})
		if err != nil {
			return err
		}
		var wg sync.WaitGroup
		var other error
		wg.Go(func() { other = yield(halves[1]) })
		err = yield(halves[0])
		if wg.Wait(); err != nil {
			return err
		}
		return other
	}
}

var spellings = strings.Split("12|-7|+44|02134|123456789012345|1234567890123456|9223372036854775807|-9223372036854775808|"+
	"12345678901234567890123456789012345678|0.15|,15|1.234|1,234|0.123456789012345678|100000000000000000.10|12E3|1.7e308|1,5e-07|1e-324|"+
	"1,234,567.50|12,34,567|1.234.567,5|1 234 567,5|1'234|123,456,789,012,345,678|12,345,678,901,234,567.10|$5|-$1,020.00|(1.50)|3,00 €|CHF 5.50|"+
	"US$ 1|5 руб.|$ -|USD -|0.00|12 kg|12 kilo|5.|10%|true|FALSE|falſe|NaN|-inf|+Infinity|NA|None|-999|'=1|' |2024-02-29|0001-01-01|"+
	"2023-12-31 23:59|2024-01-31T24:00:00.000|2024-01-31 10:00:00.1234560|2024-01-31T10:00:59+05:30|2024-01-31 10:00:00-0830|"+
	"2024-01-31 10:00:00 UTC|2024-01-31 10:later on|31/01/2024|1/31/24 9:05 PM|31 January 2024|ſep 1, 2024|Sept 1, 2024 10:00:00 am|"+
	"01-Jan-24|31.01.24|Mary Jones|May|Nancy|A1B2|SKU-123|李明|word", "|")

// misspelt changes some digits of a spelling, and now and then adds or drops a character.
func misspelt(r *rand.Rand, spelling string) string {
	text := []rune(spelling)
	for i, c := range text {
		if c >= '0' && c <= '9' && r.IntN(4) == 0 {
			text[i] = rune("00012345699"[r.IntN(11)])
		}
	}
	others := []rune("0 9-.,e\u00A0'xT:+é")
	switch at := r.IntN(len(text) + 1); r.IntN(6) {
	case 0:
		return string(text[:at]) + string(others[r.IntN(len(others))]) + string(text[at:])
	case 1:
		return string(text[:at]) + string(text[min(at+1, len(text)):])
	default:
		return string(text)
	}
}

func TestValuesOfOneFormAreJudgedAlike(t *testing.T) {
	r, nullWords := rand.New(rand.NewPCG(1, 2)), append([]string{"-999"}, usualNullWords...)
	var values Values
	var columns []*column
	for i := range 400 * len(spellings) {
		values.listed, columns = append(values.listed, entry{I: i, V: misspelt(r, spellings[i%len(spellings)]), N: 1}), append(columns, &column{})
	}
	p := &probe{db: openDB(t)}
	p.reader = embedded{p}
	require.NoError(t, p.surveyOf(t.Context(), []Values{values}, columns, "texts", "t", nullWords))

	amount := regexp.MustCompile("^(" + amountPattern(`(\$|€|CHF|USD|US\$|руб\.)?`) + ")$")
	type verdict struct{ value, judged string }
	verdicts, f, shared := map[string]verdict{}, newFormer(nullWords), 0
	for i, c := range columns {
		v := values.listed[i].V
		judged := fmt.Sprint(c.count, c.words, c.padded, c.guarded, c.fine, c.long, c.whole, c.scale, amount.MatchString(trimmed(v)))
		form := string(f.form(v, trimmed(v)))
		if earlier, ok := verdicts[form]; !ok {
			verdicts[form] = verdict{v, judged}
		} else if earlier.value != v {
			require.Equal(t, earlier.judged, judged, "%q and %q", earlier.value, v)
			shared++
		}
	}
	require.Greater(t, shared, len(columns)/4)
}

// requireSameWithDigests compares a probe that has digests and skeletons with one that judges every value.
func requireSameWithDigests(t *testing.T, db *sql.DB, path string) *source.File {
	t.Helper()
	want, wantErr := NewProber(db, nil).Probe(t.Context(), path, source.ReadOptions{})
	got, err := NewProber(db, streamOf(db)).Probe(t.Context(), path, source.ReadOptions{})
	require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err))
	require.Equal(t, want, got)
	return got
}

func TestColumnsThatOutgrowTheirDigests(t *testing.T) {
	var text strings.Builder
	const header = "id,day,amount,code,stray,moment\n"
	text.WriteString(header)
	for i := range 2*columnEntries + 100 {
		stray := map[bool]string{true: "#DIV/0!", false: fmt.Sprint(i)}[i == columnEntries+7]
		fmt.Fprintf(&text, "%d,%02d/%02d/%d,$%d.%02d,1e%03d%c,%s,13/01/2024 %d:%02d:%02d\n",
			i, i%28+1, i%12+1, 2000+i%7, i, i%100, i%1000, 0x4E00+i, stray, i/3600, i/60%60, i%60)
		if i == 9 {
			text.WriteString(",,,,,\n" + header)
		}
	}
	f := requireSameWithDigests(t, openDB(t), put(t, t.TempDir(), "large.csv", text.String()))
	var got []string
	for _, c := range f.Columns {
		got = append(got, c.Type.String())
	}
	require.Equal(t, []string{"integer", "date", "decimal(38,2)", "text", "text", "timestamp"}, got)
	require.Contains(t, f.Notes, "left out 1 row with no values")
	require.Contains(t, f.Notes, "left out 1 repeat of the header")
}

func randomJSON(r *rand.Rand, depth int) string {
	plain := []string{"null", "true", `"a\"]:"`, `"\\"`, `""`, "0", "-0", "-12", "7", "1.5", "-0.0", "1E5", "2e-300", "1234567890123456",
		"9223372036854775807", "9223372036854775808", "-9223372036854775809", "18446744073709551616", "0.00012345678901234567",
		"1.23456789012345678", "1234567890123456.5", "NaN", "-Infinity"}
	members := make([]string, r.IntN(5))
	switch kind := r.IntN(4); {
	case depth == 0 || kind < 2:
		return plain[r.IntN(len(plain))]
	case kind == 2:
		for i := range members {
			if members[i] = randomJSON(r, depth-1); i > 0 && r.IntN(2) == 0 {
				members[i] = members[r.IntN(i)]
			}
		}
		return "[ " + strings.Join(members, " ,") + "]"
	default:
		for i := range members {
			members[i] = fmt.Sprintf(`"k%d\",[" : %s`, i, randomJSON(r, depth-1))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
}

func TestASkeletonHasTheStructureOfItsRecord(t *testing.T) {
	r, p := rand.New(rand.NewPCG(3, 4)), &probe{db: openDB(t)}
	var s stripper
	var records, skeletons []string
	for range 5000 {
		record := randomJSON(r, 3)
		records, skeletons = append(records, record), append(skeletons, string(s.strip(record)))
	}
	structuresOf := func(texts []string) (all []string) {
		var structure string
		var long bool
		require.NoError(t, p.each(t.Context(), structures+"(SELECT "+listOf(texts, `"VARCHAR"`)+" AS json)", []any{&structure, &long}, func() error {
			all = append(all, fmt.Sprint(structure, long))
			return nil
		}))
		return all
	}
	want, got := structuresOf(records), structuresOf(skeletons)
	require.Len(t, got, len(records))
	for i := range records {
		require.Equal(t, want[i], got[i], "%s as %s", records[i], skeletons[i])
	}
	require.Equal(t, `{"a":[{"b":1},{"b":""}],"c":0.5}`, string(s.strip(`{"a": [{"b": 7}, {"b": "x"}, {"b": 80}], "c": 19.90}`)))
}
