package notebooks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// effects prints each explanation with the lines of its operators and the side effects of its best repair.
const effects = `func effects(r *whynot.Report) {
	for _, e := range r.Explanations {
		best := e.Repairs[0]
		fmt.Println(e, e.Operators[0].Position, best.Verified, best.Added, best.Removed)
	}
}`

func TestTweetsAreExplained(t *testing.T) {
	got := runCells(t,
		`q := db.Read("data/tweets.jsonl").
	Flatten("retweeted").
	Where("count > 10").
	Explode("mentions", "m").
	Select("text", "m.name")`,
		effects+"\nmissing := whynot.Pattern(`{name: \"Jay\", text: ?}`)",
		`report, err := whynot.Explain(ctx, q, missing, whynot.Alternatives("retweeted", "quoted"))
effects(report)`,
		"report, err := whynot.Explain(ctx, q, missing)\neffects(report)",
		"\nwhynot.Explain(ctx, q, whynot.Pattern(`{nme: \"Jay\"}`))",
		"report",
	)
	assert.Equal(t, "{Where} cell 1, line 3 true 1 0\n{Flatten} cell 1, line 2 true 1 2", got[2].Plain(), got[2].Failure())
	assert.Equal(t, "{Where} cell 1, line 3 true 1 0", got[3].Plain())
	assert.Regexp(t, `^cell 5, line 2: Pattern: the result has no column "nme"; did you mean "name"\?`, got[4].Failure())
	assert.Contains(t, got[5].Plain(), "3. Where count > 10   ◀ explanation 1")
}

func TestRealTweetsAreExplained(t *testing.T) {
	got := runCells(t,
		fmt.Sprintf(`q := db.Read(%q).Flatten("retweeted_status").Where("retweet_count > 0").Select("text")`, publicdata.Path(t, "twitter/tweets.ndjson")),
		"missing := whynot.Pattern(`{text: contains \"#hashtag\"}`)\n"+
			`report, err := whynot.Explain(ctx, q, missing, whynot.Alternatives("retweeted_status", "quoted_status"))
report.Explanations`,
		"whynot.Matches(report.Explanations[0].Repairs[0].Query, missing)",
	)
	assert.Equal(t, "[{Flatten, Where}]", got[1].Plain(), got[1].Failure())
	assert.Contains(t, got[2].Plain(), "#hashtag")
}

func TestSQLOverFilesIsExplainedAndWritten(t *testing.T) {
	faulty := strings.Replace(tpch.Query(13), "LEFT OUTER JOIN", "JOIN", 1)
	got := runCells(t,
		fmt.Sprintf("tables := engine.Tables{\"customer\": db.Read(%q), \"orders\": db.Read(%q)}\nq := db.SQL(%q, tables)",
			tpch.Path(tpch.Slice(t), "customer"), tpch.Path(tpch.Slice(t), "orders"), faulty),
		"report, err := whynot.Explain(ctx, q, whynot.Pattern(`{c_count: 0}`), whynot.Quick())\nreport.Explanations",
		fmt.Sprintf("path := %q\nreport.Explanations[0].Repairs[0].AddedRows().Write(ctx, path)\n", t.TempDir()+"/added.csv")+
			`db.Read(path).Where("c_count = 0").Count(ctx)`,
	)
	assert.Equal(t, "[{Join}]", got[1].Plain(), got[1].Failure())
	assert.Equal(t, "1", got[2].Plain(), got[2].Failure())
}
