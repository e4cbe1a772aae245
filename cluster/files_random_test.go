package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomCSV makes a file of two text columns whose quotes, spaces and line ends are often malformed.
func randomCSV(random *rand.Rand) string {
	separator, end := pick(random, ",", ",", "\t", ";"), pick(random, "\n", "\n", "\r\n", "\r")
	noise := func() (text string) {
		for range random.IntN(3) {
			text += pick(random, "a", "é", " ", " ", `""`, `""`, `"`, `\`, `\"`, "\u00A0", "\t", "#", "\x00", separator, end, "\n")
		}
		return text
	}
	cell := func() string {
		if random.IntN(2) == 0 {
			return pick(random, "b", "", noise())
		}
		return pick(random, "", "", "", " ", "  ") + `"` + noise() + `"` + pick(random, "", "", "", " ", "  ")
	}
	text := "p" + separator + "q" + end + "x" + separator + "y" + end
	for range 1 + random.IntN(2) {
		text += cell() + separator + cell() + pick(random, end, end, end, end, end+end, end+" "+end, "\n", "")
	}
	return text
}

func randomJSON(random *rand.Rand, depth int) string {
	var members []string
	switch kind := random.IntN(3); {
	case depth > 0 && kind == 0:
		for range random.IntN(4) {
			members = append(members, randomJSON(random, depth-1))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case depth > 0 && kind == 1:
		for _, key := range []string{`"b"`, `"a"`, `"A"`, `"\u00e9\n"`} {
			if random.IntN(3) == 0 {
				members = append(members, key+": "+randomJSON(random, depth-1))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return pick(random, "null", "null", "true", "1", "-0", "-0.0", "1.50", "1E2", "1e21", "1e-7", "0.000001", "1e400", "NaN", "-Infinity",
		"9223372036854775808", "-9223372036854775809", "1234567890123456789012345678901234567890", "0.1234567890123456789",
		`""`, `"{"`, `"\/\u001f\ud83d\ude00"`, `"2024-01-31"`, `" 2024-01-31 24:00:00"`, `"2024-01-31T10:00-0130"`)
}

// Small files are probed by DuckDB and scanned by the cluster, so this is where the two could differ in silence.
func TestOddCSVReadsAlike(t *testing.T) {
	r, random := openReaders(t), rand.New(rand.NewPCG(7, 0))
	for range selection(make([]int, 5), 1, 0) {
		var paths, texts []string
		for len(paths) < 20 {
			text := randomCSV(random)
			path := filepath.Join(readcases.Folder(t, "t.csv", text), "t.csv")
			if _, err := r.embedded.Read(path).Select("p", "q").Collect(t.Context()); err == nil {
				paths, texts = append(paths, path), append(texts, text)
			}
		}
		rows := func(db *engine.Session) ([]string, error) {
			var all *engine.Frame
			for i, path := range paths {
				if q := db.Read(path).Select("p", "q").With("file", "$1", texts[i]); all == nil {
					all = q
				} else {
					all = all.Union(q)
				}
			}
			lines, err := described(t, all)
			return lines[min(1, len(lines)):], err
		}
		want, _ := rows(r.embedded)
		got, err := rows(r.cluster)
		t.Run("batch", func(t *testing.T) {
			require.NoError(t, err, "%q", texts)
			requireSameLines(t, want, got)
		})
	}
}

func TestOddJSONReadsAlike(t *testing.T) {
	small, large, random := openReaders(t), openLargeReaders(t), rand.New(rand.NewPCG(8, 0))
	for range selection(make([]int, 8), 1, 0) {
		var text string
		for range 2 {
			var columns []string
			for i := range 25 {
				columns = append(columns, fmt.Sprintf(`"c%d":%s`, i, randomJSON(random, i%4)))
			}
			text += "{" + strings.Join(columns, ",") + "}\n" + pick(random, "", "null\n")
		}
		path := filepath.Join(readcases.Folder(t, "t.jsonl", text), "t.jsonl")
		t.Run("small", func(t *testing.T) { small.requireSameRead(t, path) })
		t.Run("large", func(t *testing.T) { large.requireSameRead(t, path) })
	}
}
