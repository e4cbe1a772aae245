package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

func TestErrorNamesTheLineOfTheFirstMistake(t *testing.T) {
	_, err := open(t).Read("testdata/tweets.jsonl").
		Flatten("retweeted").
		Where("cuont > 10").
		Select("nothing").
		Collect(t.Context())
	require.EqualError(t, err, `errors_test.go, line 16: Where("cuont > 10"): no column "cuont"; did you mean "count"?`)
}

func TestMistakes(t *testing.T) {
	db := open(t)
	tweets, calls, cust := db.Read("testdata/tweets.jsonl"), db.Read("testdata/calls.csv"), db.Read("testdata/cust.csv")
	var none *engine.Frame
	for want, q := range map[string]*engine.Frame{
		`Select("retweeted.cont"): "retweeted" has no field "cont"; did you mean "count"?`: tweets.Select("user", "retweeted.cont"),
		`no column "count"; did you mean "retweeted.count"?`:                               tweets.Where("count > 1"),
		`no column "retwet.text"; did you mean "retweeted.text"?`:                          tweets.Select("retwet.text"),
		`the members of the list "retweeted.mentions" have such a field`:                   tweets.Select("name"),
		`"retweeted.mentions" is a list, so it has no field "name"; use Explode`:           tweets.Select("retweeted.mentions.name"),
		`"retweeted.mentions" is a list, not a struct; use Explode`:                        tweets.Flatten("retweeted.mentions"),
		`"quoted" is struct, not a list`:                                                   tweets.Explode("quoted", "q"),
		`is a field, not a column`:                                                         tweets.Drop("quoted.text"),
		`no column "xyzzy"; there are Num, Mo, Dur`:                                        calls.Rename("xyzzy", "a"),
		`"Num" is ambiguous; write calls.Num or cust.Num`:                                  calls.Join(cust, "Num = Num"),
		`two columns named "Num"; name the inputs with As, then keep one with Select`:      calls.Join(cust, "calls.Num = cust.Num").Union(calls),
		`"Dur" is ambiguous; name the inputs with As`:                                      calls.Join(calls, "Num").Select("Dur"),
		`Join("Mo"): on the right: no column "Mo"`:                                         calls.Join(cust, "Mo"),
		`"Mo" is text but 1 is integer`:                                                    calls.Where("Mo < 1"),
		`'many' is not a number`:                                                           calls.Where("Dur > 'many'"),
		`'31/01/2024' is not a date`:                                                       calls.Where("DATE '2024-01-01' > '31/01/2024'"),
		`"quoted" is struct, where a condition is needed`:                                  tweets.Where("quoted"),
		`syntax error at or near ">"`:                                                      calls.Where("Dur > > 1"),
		`Where, at 2:9 of its text (nope): no column "nope"`:                               calls.Where("Mo <> 'é'\nAND 'é'=nope"),
		`the quote ' is never closed`:                                                      calls.Where("Mo = 'Jan"),
		`FROM cannot stand in an expression`:                                               calls.Select("Mo FROM other"),
		`; cannot stand in an expression`:                                                  calls.Where("true; SELECT 1"),
		`the text is empty`:                                                                calls.Where(" "),
		`argument 2 is never used`:                                                         calls.Where("Dur > $1", 1, 2),
		`there is no $2`:                                                                   calls.Where("Dur > $1 + $2", 1),
		`$1: a chan int cannot be a value`:                                                 calls.Where("Dur > $1", make(chan int)),
		`Lit: a func() cannot be a value`:                                                  calls.Where("Dur > " + engine.Lit(func() {})),
		`arguments are written $1`:                                                         calls.Where("Dur > ?"),
		`there is no function uper; did you mean upper?`:                                   calls.Select("uper(Mo)"),
		`upper cannot take 2 arguments`:                                                    calls.Select("upper(Mo, Mo)"),
		`a window function cannot stand here`:                                              calls.Join(calls.As("c"), "sum(c.Dur) OVER () > 1"),
		`a subquery is not supported here`:                                                 calls.Where("Dur > (SELECT 1)"),
		`the function getvariable is not supported`:                                        calls.Select("getvariable(Mo)"),
		`the type MOOD is not supported`:                                                   calls.Select("Mo::mood"),
		`an aggregate cannot stand here`:                                                   calls.Where("sum(Dur) > 1"),
		`an aggregate cannot stand inside another`:                                         calls.Agg("sum(max(Dur))"),
		`"Num" is neither a grouping key nor inside an aggregate`:                          calls.GroupBy("Mo").Agg("Num"),
		`GroupBy("Mon"): no column "Mon"`:                                                  calls.GroupBy("Mon").Agg("count(*)"),
		`the second frame has no column "Mo"`:                                              calls.Union(cust),
		`"Mo" is text on one side and integer on the other`:                                calls.Union(calls.With("Mo", "1")),
		`a constant sorts nothing`:                                                         calls.OrderBy("1"),
		`Limit(-1): a count of rows cannot be negative`:                                    calls.Limit(-1),
		`no columns are left`:                                                              calls.Select(),
		`the frames belong to different sessions`:                                          calls.Union(open(t).Read("testdata/calls.csv")),
		`Join("Num"): the frame is nil`:                                                    calls.Join(none, "Num"),
		`Distinct: the frame is nil`:                                                       none.Distinct(),
		`the session is not open`:                                                          new(engine.Session).Read("x.csv"),
		`the query failed: Conversion Error: Could not convert string 'Jan' to INT32`:      calls.Select("Mo::INT"),
	} {
		_, err := q.Collect(t.Context())
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "SELECT \"", "generated SQL must not show")
		}
	}
}

func TestLimits(t *testing.T) {
	db := open(t, engine.MaxRows(19))
	calls := db.Read("testdata/calls.csv")
	doubled, long := calls, calls.Limit(2)
	for range 100 {
		doubled = doubled.Union(doubled)
	}
	packed, cleaned := calls, calls.OrderBy("Mo").Limit(1)
	for range 60 {
		packed, cleaned = packed.With("Dur", "{a: Dur, b: Dur}"), cleaned.With("Mo", "CASE WHEN Mo = 'Feb' THEN 'February' ELSE Mo END")
	}
	// This ends only if the filter is not written out through all the steps.
	requireRows(t, `[{"Mo":"February"}]`, cleaned.Where("Mo <> 'Jan'").Select("Mo"))
	for range 249 {
		long = long.With("Dur", "Dur + 1").Where("Dur > 0")
	}
	requireRows(t, `[{"Num":"555-777","Mo":"Jan","Dur":270},{"Num":"555-777","Mo":"Jan","Dur":257}]`, long)
	for _, c := range []struct {
		want string
		q    *engine.Frame
	}{
		{"more than 5000 operators", doubled},
		{"more than 20000 fields", packed},
		{"more than 500 operators", long.Distinct()},
		{"more than 500 operators", calls.Where("true" + strings.Repeat(" AND Dur <> 1", 600))},
		{"more than 200 levels deep", calls.Select(strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000))},
		{"more than 200 levels deep", calls.Select("Dur" + strings.Repeat(" + 1", 250))},
		{"more than 200 levels deep", calls.Select("Dur" + strings.Repeat(" + 1", 5000))},
		{"the limit is 1048576", calls.Select(strings.Repeat(" ", 2<<20))},
		{"the result has 20 rows, and at most 19 are collected", calls},
		{"the result has 20 rows, and at most 19 are collected", calls.OrderBy("Dur")},
	} {
		_, err := c.q.Collect(t.Context())
		assert.ErrorContains(t, err, c.want)
	}
	rows, err := calls.Limit(19).Collect(t.Context())
	require.NoError(t, err)
	assert.Len(t, rows, 19)

	require.NoError(t, db.Close())
	_, err = calls.Count(t.Context())
	assert.ErrorContains(t, err, "the session is closed")
}
