package whynot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
)

func mentions(db *engine.Session) *engine.Frame {
	return db.Read("../testdata/tweets.jsonl").
		Flatten("retweeted").
		Where("count > 10").
		Explode("mentions", "m").
		Select("text", "m.name")
}

func TestTweets(t *testing.T) {
	q := mentions(open(t))
	report := explain(t, q, `{name: "Jay", text: ?}`, whynot.Alternatives("retweeted", "quoted"))
	require.Equal(t, "{Where} {Flatten}", kinds(report))
	assert.True(t, report.Complete)

	where, flatten := report.Explanations[0], report.Explanations[1]
	assert.Equal(t, 3, where.Operators[0].ID)
	assert.Equal(t, "count > 10", where.Operators[0].Text)
	assert.Equal(t, 17, where.Operators[0].Position.Line)
	assert.Equal(t, "Where count > 10 → count > 0   +1 −0", where.Repairs[0].String())
	assert.JSONEq(t, `[{"text": "Hello", "name": "Jay"}]`, asJSON(t, where.Repairs[0].AddedRows()))
	assert.JSONEq(t, `[]`, asJSON(t, where.Repairs[0].RemovedRows()))
	assert.Equal(t, "Flatten retweeted → quoted   +1 −2", flatten.Repairs[0].String())
	assert.JSONEq(t, `[{"text": "Moin", "name": "Jay"}]`, asJSON(t, flatten.Repairs[0].AddedRows()))
	assert.JSONEq(t, `[{"text": "Hi", "name": "Sue"}, {"text": "Hi", "name": "Tom"}]`, asJSON(t, flatten.Repairs[0].RemovedRows()))
	assert.Equal(t, `db.Read("../testdata/tweets.jsonl").
	Flatten("quoted").
	Where("count > 10").
	Explode("mentions", "m").
	Select("text", "m.name")`, flatten.Repairs[0].Source())

	plain := explain(t, q, `{name: "Jay", text: ?}`)
	assert.Equal(t, "{Where}", kinds(plain))
	assert.Contains(t, plain.Notes[0], "Discover")

	assert.Equal(t, "{Where} {Flatten} {Where, Explode}", kinds(explain(t, q, `{name: "Jay"}`, whynot.Discover())))

	quick := explain(t, q, `{name: "Jay"}`, whynot.Alternatives("retweeted", "quoted"), whynot.Quick())
	require.Equal(t, "{Where} {Flatten}", kinds(quick))
	assert.Equal(t, "Where count > 10 → count > 0   +1 −0   (not verified)", quick.Explanations[0].Repairs[0].String())
}

func TestAddresses(t *testing.T) {
	q := open(t).Read("../testdata/addresses.jsonl").
		Explode("address2", "a").Where("a.year >= 2019").Select("name", "a.city").Nest("people", "name")
	for _, pattern := range []string{`{city: "NY"}`, `{city: "NY", people: [{name: "Sue"}, *]}`, `{city: "NY", people: [{name: "Sue"}]}`} {
		report := explain(t, q, pattern, whynot.Alternatives("address1", "address2"))
		require.Equal(t, "{Where} {Explode, Where}", kinds(report), pattern)
		assert.Equal(t, "Where a.year >= 2019 → a.year >= 2018   +2 −0", report.Explanations[0].Repairs[0].String(), pattern)
	}
	both := explain(t, q, `{city: "NY", people: [{name: "Sue"}, {name: "Peter"}]}`, whynot.Alternatives("address1", "address2"))
	assert.Equal(t, "{Explode, Where}", kinds(both))
}

func TestRealTweets(t *testing.T) {
	tweets := open(t).Read(publicdata.Path(t, "twitter/tweets.ndjson")).Flatten("retweeted_status")
	alternatives := whynot.Alternatives("retweeted_status", "quoted_status")

	report := explain(t, tweets.Where("retweet_count > 0").Select("text"), `{text: contains "#hashtag"}`, alternatives)
	require.Equal(t, "{Flatten, Where}", kinds(report))
	assert.Contains(t, asJSON(t, report.Explanations[0].Repairs[0].Query), "#hashtag")

	tags := tweets.Explode("entities.hashtags", "h").Select("h.text AS tag")
	assert.Equal(t, "{Flatten}", kinds(explain(t, tags, `{tag: "hashtag"}`, alternatives)))
	assert.Contains(t, kinds(explain(t, tags, `{tag: "hashtag"}`, whynot.Discover())), "{Flatten}")
}
