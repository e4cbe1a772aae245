package engine_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

type audit struct {
	Seen time.Time
}

type order struct {
	audit
	ID      int `json:"order_id"`
	Note    *string
	Lines   []point
	Price   engine.Decimal
	Raw     []byte
	Weights map[int]float64
	Ratio   float32
	Maybe   sql.NullInt64
	Skipped string `json:"-"`
}

func TestGoValuesMakeTheRoundTrip(t *testing.T) {
	price, small := decimalOf(t, "-12345678901234567890.50"), decimalOf(t, "0.05")
	note, seen := "é", time.Date(1969, 7, 20, 20, 17, 40, 5000, time.UTC)
	in := []order{
		{audit{seen}, 1, &note, []point{{1, "a"}, {2, ""}}, price, []byte{0, 255}, map[int]float64{3: 0.5}, 0.1, sql.NullInt64{Int64: 4, Valid: true}, ""},
		{audit: audit{seen}, ID: math.MinInt64, Lines: []point{}, Price: small},
	}
	db := open(t)
	q := db.From(in)
	var out []order
	require.NoError(t, q.Scan(t.Context(), &out))
	assert.Equal(t, in, out)

	rows, err := q.Select("Price", "Ratio").Collect(t.Context())
	require.NoError(t, err)
	text, err := json.Marshal(rows[0])
	require.NoError(t, err)
	assert.Equal(t, `{"Price":-12345678901234567890.50,"Ratio":0.1}`, string(text))

	schema, err := db.From([]order{}).Drop("Price", "Weights", "Maybe").Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "Seen: timestamp\norder_id: integer\nNote: text\nLines: list<struct>\n  x: integer\n  y: text\nRaw: bytes\nRatio: float", schema.String())
}

func TestEmbeddedFieldsAreToldApartByTheirTags(t *testing.T) {
	type buyer struct {
		ID   int `json:"buyer_id"`
		Name string
	}
	type seller struct {
		ID uint64 `json:"seller_id"`
	}
	type sale struct {
		buyer
		seller
		Name string
	}
	in := []sale{{buyer{ID: 1}, seller{math.MaxUint64}, "outer"}}
	q := open(t).From(in)
	requireRows(t, `[{"buyer_id": 1, "seller_id": 18446744073709551615, "Name": "outer"}]`, q)
	var out []sale
	require.NoError(t, q.Scan(t.Context(), &out))
	assert.Equal(t, in, out)
}

func TestLitGivesWhatAnArgumentGives(t *testing.T) {
	q := open(t).From([]engine.Row{{"a": 1}})
	for _, value := range []any{
		nil, true, -3, math.MinInt64, uint64(math.MaxUint64), 0.1, 1e300, -2.0, math.Inf(-1), "", []byte("a'\x00"), []int{1, -2}, []string{},
		time.Date(2024, 1, 31, 1, 2, 3, 4000, time.FixedZone("", 3600)), point{1, "'"},
	} {
		rows, err := q.With("arg", "$1", value).With("lit", engine.Lit(value)).Collect(t.Context())
		require.NoError(t, err, "%v", value)
		assert.Equal(t, rows[0]["arg"], rows[0]["lit"], "%v", value)
	}
}

func TestFromTakesACopy(t *testing.T) {
	rows := []engine.Row{{"l": []any{1}}, {"L": []any{2.5}}}
	q := open(t).From(rows)
	rows[0]["l"].([]any)[0] = 9
	requireRows(t, `[{"l":[1]},{"l":[2.5]}]`, q)
}

func TestCollectBringsALargeResultWhole(t *testing.T) {
	rows := make([]point, 120_000)
	for i := range rows {
		rows[i].X = int64(len(rows) - i)
	}
	q := open(t).From(rows)
	var plain, sorted []int
	require.NoError(t, q.Select("x").Scan(t.Context(), &plain))
	require.NoError(t, q.Select("x").Distinct().Scan(t.Context(), &sorted))
	require.Len(t, plain, len(rows))
	require.Len(t, sorted, len(rows))
	for i := range rows {
		if plain[i] != len(rows)-i || sorted[i] != i+1 {
			t.Fatalf("row %d holds %d and %d", i, plain[i], sorted[i])
		}
	}
}

func TestFromRefuses(t *testing.T) {
	loop := engine.Row{}
	loop["self"] = loop
	db := open(t)
	for want, rows := range map[string]any{
		"a slice of structs or maps is needed, not int":                  7,
		"with string keys is needed, not []int":                          []int{1},
		"the columns are unknown":                                        []engine.Row{},
		`index 1: "a": the value is text, but an earlier one is integer`: []engine.Row{{"a": 1}, {"a": "1"}},
		`"A" and "a" are one name`:                                       []engine.Row{{"a": 1, "A": 2}},
		"9007199254740993 stands among floats":                           []engine.Row{{"a": []any{9007199254740993}}, {"a": []any{0.5}}},
		`the key "a\x00" cannot name a field`:                            []engine.Row{{"a\x00": 1}},
		`"s": the key "\xff" cannot name a field`:                        []engine.Row{{"s": engine.Row{"\xff": 1}}},
		"-100 stands among decimals with 36 places":                      []engine.Row{{"a": -100}, {"a": decimalOf(t, "0."+strings.Repeat("1", 36))}},
		"10.5 stands among decimals with 37 places":                      []engine.Row{{"a": []any{decimalOf(t, "10.5"), decimalOf(t, "0."+strings.Repeat("1", 37))}}},
		"nested more than 64 levels":                                     []engine.Row{loop},
		"is not UTF-8":                                                   []point{{Y: "\xff"}},
		"has no exported fields":                                         []struct{ a int }{{1}},
	} {
		_, err := db.From(rows).Count(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestFromKeepsDecimalsThatJustFit(t *testing.T) {
	for _, pair := range [][]string{{"-99", "0." + strings.Repeat("1", 36)}, {"0", "0." + strings.Repeat("9", 38)}} {
		var got []engine.Decimal
		require.NoError(t, open(t).From([]engine.Row{{"a": decimalOf(t, pair[0])}, {"a": decimalOf(t, pair[1])}}).Scan(t.Context(), &got))
		require.Len(t, got, 2)
		for i, text := range pair {
			assert.Zero(t, got[i].Cmp(decimalOf(t, text)), "%s came back as %s", text, got[i])
		}
	}
}

func TestScanNeverChangesAValueInSilence(t *testing.T) {
	q := open(t).From([]engine.Row{{"user_id": 300, "f": 2.5, "none": nil}})
	var one struct{ UserID uint16 }
	require.NoError(t, q.Scan(t.Context(), &one))
	assert.Equal(t, uint16(300), one.UserID)

	kept := []int{7}
	for want, err := range map[string]error{
		"the integer 300 does not fit a int8":           q.Scan(t.Context(), &[]struct{ UserID int8 }{}),
		"the float 2.5 does not fit a int":              q.Select("f").Scan(t.Context(), &kept),
		"NULL does not fit a string":                    q.Scan(t.Context(), &[]struct{ None string }{}),
		`no column for the field Non; did you mean "no`: q.Scan(t.Context(), &[]struct{ Non *string }{}),
		"the result has 3 columns":                      q.Scan(t.Context(), &kept),
		"the result has 2 rows":                         q.Union(q).Scan(t.Context(), &one),
		"two keys are both 1 as a int":                  q.Select(`1 AS "1"`, `2 AS "01"`).Scan(t.Context(), &map[int]int{}),
		"a pointer is needed":                           q.Scan(t.Context(), kept),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, []int{7}, kept)
}

func TestLongNumbersKeepEveryDigit(t *testing.T) {
	one := open(t).From([]engine.Row{{"id": json.Number("12345678901234567891")}})
	var id engine.Decimal
	require.NoError(t, one.Scan(t.Context(), &id))
	assert.Equal(t, "12345678901234567891", id.String())

	fraction := decimalOf(t, "-0.12345678901234567890123456789012345678")
	for _, q := range []*engine.Frame{one.With("id", "$1", fraction), one.With("id", engine.Lit(fraction))} {
		require.NoError(t, q.Scan(t.Context(), &id))
		assert.Equal(t, fraction, id)
	}

	var wide float64
	var narrow float32
	assert.ErrorContains(t, one.Select("9007199254740993").Scan(t.Context(), &wide), "does not fit a float64")
	assert.ErrorContains(t, one.Select("16777217").Scan(t.Context(), &narrow), "does not fit a float32")
	assert.ErrorContains(t, one.Scan(t.Context(), &wide), "does not fit a float64")
	require.NoError(t, one.Select("16777217::HUGEINT").Scan(t.Context(), &wide))
	require.NoError(t, one.Select("16777217").Scan(t.Context(), &wide))
	assert.Equal(t, 16777217.0, wide)
}

func TestAnArrayWithAValueMethodIsOneValue(t *testing.T) {
	type keyed struct {
		ID     uuid.UUID
		Parent *uuid.UUID
	}
	in := []keyed{{uuid.NameSpaceDNS, nil}, {uuid.NameSpaceURL, &uuid.NameSpaceDNS}}
	var out []keyed
	require.NoError(t, open(t).From(in).Scan(t.Context(), &out))
	assert.Equal(t, in, out)
}

func TestAnEmbeddedNullStringHidesNoOtherField(t *testing.T) {
	type wrapped struct{ sql.NullString }
	type named struct {
		Note wrapped
		ID   int
	}
	type embedding struct {
		sql.NullString
		ID int
	}
	db, note := open(t), sql.NullString{String: "a", Valid: true}
	var back []named
	require.NoError(t, db.From([]named{{wrapped{note}, 7}}).Scan(t.Context(), &back))
	assert.Equal(t, []named{{wrapped{note}, 7}}, back)

	const want = "embeds sql.NullString counts as one value"
	_, err := db.From([]engine.Row{{"v": embedding{note, 7}}}).Count(t.Context())
	assert.ErrorContains(t, err, want)
	assert.ErrorContains(t, db.From(back).Select("Note").Scan(t.Context(), new([]embedding)), want)
}
