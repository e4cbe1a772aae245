package engine_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
)

func publicFiles(t *testing.T, folder, pattern string, n int) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(publicdata.Path(t, folder), pattern))
	require.NoError(t, err)
	require.Len(t, paths, n)
	return paths
}

// asWritten spells a value as the public files do.
func asWritten(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		return strings.TrimSuffix(v.Format(time.DateTime), " 00:00:00")
	default:
		return fmt.Sprint(v)
	}
}

func TestReadCSVSpectrum(t *testing.T) {
	t.Parallel()
	db := open(t)
	for _, path := range publicFiles(t, "csv-spectrum", "*.csv", 11) {
		text, err := os.ReadFile(strings.TrimSuffix(path, ".csv") + ".json")
		require.NoError(t, err)
		var want []engine.Row
		require.NoError(t, json.Unmarshal(text, &want))
		var opts []engine.ReadOption
		for name := range want[0] {
			opts = append(opts, engine.ColumnType(name, "text"))
		}
		rows, err := db.Read(path, opts...).Collect(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, rows, path)

		rows, err = db.Read(path).Collect(t.Context())
		require.NoError(t, err)
		for _, row := range rows {
			for name, value := range row {
				row[name] = asWritten(value)
			}
		}
		require.Equal(t, want, rows, path)
	}
}

func TestReadPublicCSV(t *testing.T) {
	t.Parallel()
	db := open(t)
	columns := map[string]string{
		"planes.csv":      "year integer, type text, manufacturer text, model text, engines integer, seats integer, speed integer",
		"birdstrikes.csv": "Cost Total $ integer, Speed IAS in knots integer",
		"Invoice.csv":     "InvoiceDate timestamp, BillingAddress text, BillingCity text, BillingState text, BillingCountry text, BillingPostalCode text, Total float",
	}
	for _, path := range append(publicFiles(t, "chinook", "*.csv", 11), publicFiles(t, ".", "*.csv", 2)...) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		want, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		require.NoError(t, err)
		schema, err := db.Read(path).Schema(t.Context())
		require.NoError(t, err)
		require.Contains(t, spellFields(schema.Columns), columns[filepath.Base(path)])
		rows, err := db.Read(path).Collect(t.Context())
		require.NoError(t, err)
		require.Len(t, rows, len(want)-1, path)
		for i, row := range rows {
			for j, name := range want[0] {
				cell := strings.TrimSuffix(want[i+1][j], " 00:00:00")
				if got := asWritten(row[name]); got != cell && (cell != "NA" || row[name] != nil) {
					t.Fatalf("%s, row %d: %s is %q, not %q", path, i+1, name, got, cell)
				}
			}
		}
	}
}

// requireSameJSON compares a value with what encoding/json made of its text. A missing key is a NULL field, and
// if kinds are mixed a value may be its JSON text.
func requireSameJSON(t require.TestingT, want, got any, path string, mixed bool) {
	if _, isText := want.(string); mixed && want != nil && !isText {
		if text, ok := got.(string); ok {
			require.Equal(t, want, exactJSON(t, []byte(text)), path)
			return
		}
	}
	switch w := want.(type) {
	case map[string]any:
		if len(w) == 0 && got == "{}" {
			return
		}
		require.IsType(t, w, got, path)
		for key := range w {
			require.Contains(t, got, key, path)
		}
		for key, value := range got.(engine.Row) {
			requireSameJSON(t, w[key], value, path+"."+key, mixed)
		}
	case []any:
		require.Len(t, got, len(w), path)
		for i, member := range got.([]any) {
			requireSameJSON(t, w[i], member, path, mixed)
		}
	case json.Number:
		if f, ok := got.(float64); ok {
			parsed, err := w.Float64()
			require.NoError(t, err)
			require.Equal(t, parsed, f, path)
		} else {
			require.Equal(t, w.String(), strconv.FormatInt(got.(int64), 10), path)
		}
	default:
		if _, ok := got.(time.Time); ok {
			got = asWritten(got)
		}
		require.Equal(t, want, got, path)
	}
}

func TestReadPublicJSON(t *testing.T) {
	t.Parallel()
	db := open(t)
	for name, n := range map[string]int{"dblp.ndjson": 131, "twitter/tweets.ndjson": 25} {
		text, err := os.ReadFile(publicdata.Path(t, name))
		require.NoError(t, err)
		rows, err := db.Read(publicdata.Path(t, name)).Collect(t.Context())
		require.NoError(t, err)
		require.Len(t, rows, n)
		for i, line := range bytes.Split(bytes.TrimSpace(text), []byte("\n")) {
			requireSameJSON(t, exactJSON(t, line), rows[i], fmt.Sprint(name, ":", i+1), false)
		}
	}
	schema, err := db.Read(publicdata.Path(t, "twitter/tweets.ndjson")).Select("retweeted_status.entities.hashtags").Schema(t.Context())
	require.NoError(t, err)
	require.Equal(t, "hashtags list<null>", spellFields(schema.Columns))
}

func TestReadPublicParquet(t *testing.T) {
	t.Parallel()
	db := open(t)
	// The values are those that Apache Arrow reads from the files.
	for name, c := range map[string]struct {
		rows         int64
		where, value string
		want         string
	}{
		"list_columns":               {3, "int64_list[1] = 4", "utf8_list", `["efg",null,"hij","xyz"]`},
		"nested_lists.snappy":        {3, "len(a[1]) = 3", "a", `[[["a","b"],["c","d"],["e"]],[null,["f"]]]`},
		"nested_maps.snappy":         {6, "a['f'] IS NOT NULL", "a", `{"f":{"3":true,"4":false,"5":true}}`},
		"nested_structs.rust":        {1, "true", "roll_num.count", `495`},
		"nonnullable.impala":         {1, "true", "nested_Struct", `{"a":-1,"B":[-1],"c":{"D":[[{"e":-1,"f":"nonnullable"}]]},"G":{}}`},
		"null_list":                  {1, "true", "emptylist", `[]`},
		"nullable.impala":            {7, "id = 7", "nested_struct", `{"A":7,"b":[2,3,null],"C":{"d":[[],[null],null]},"g":null}`},
		"nulls.snappy":               {8, "true", "b_struct", `{"b_c_int":null}`},
		"old_list_structure":         {1, "true", "a", `[[1,2],[3,4]]`},
		"repeated_no_annotation":     {6, "id = 5", "phoneNumbers", `{"phone":[{"number":1111111111,"kind":"home"}]}`},
		"repeated_primitive_no_list": {4, "Int32_list[1] = 5", "String_list", `["five","six","seven","eight"]`},
	} {
		t.Run(name, func(t *testing.T) {
			q := db.Read(publicdata.Path(t, "parquet/"+name+".parquet"))
			rows, err := q.Collect(t.Context())
			require.NoError(t, err)
			require.Len(t, rows, int(c.rows))
			requireRows(t, `[{"v":`+c.want+`}]`, q.Where(c.where).Select(c.value+" AS v").Limit(1))
		})
	}
	schema, err := db.Read(publicdata.Path(t, "parquet/null_list.parquet")).Schema(t.Context())
	require.NoError(t, err)
	require.Equal(t, "emptylist list<null>", spellFields(schema.Columns))
}
