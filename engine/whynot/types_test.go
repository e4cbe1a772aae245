package whynot_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestBoundsOnIntervalsAndTimesAreRepaired(t *testing.T) {
	type trip struct {
		ID         int
		Start, End time.Time
	}
	day, db := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), open(t)
	var trips []trip
	for i, hours := range []time.Duration{2, 9, 30, 250} {
		start := day.Add(time.Duration(7+i) * time.Hour)
		trips = append(trips, trip{i + 1, start, start.Add(hours * time.Hour)})
	}
	tables := engine.Tables{"trips": db.SQL(`SELECT id, start, "end" - start AS took FROM t`, engine.Tables{"t": db.From(trips)})}
	for _, c := range []struct {
		query, pattern, want string
		args                 []any
	}{
		{"FROM trips WHERE took <= INTERVAL 3 HOUR", "{id: 3}", "took <= INTERVAL '1 day 06:00:00'", nil},
		{"FROM trips WHERE took BETWEEN '1 day' AND '2 days'", `{took: "9 hours"}`, "took BETWEEN INTERVAL '09:00:00' AND '2 days'", nil},
		{"FROM trips WHERE took >= '1 day' AND took <= '2 days'", `{took: > "1 week"}`, "took <= INTERVAL '10 days 10:00:00'", nil},
		{"FROM trips WHERE took <= $1", "{id: 2}", "took <= INTERVAL '09:00:00'", []any{3 * time.Hour}},
		{"SELECT start::TIME AS at FROM trips WHERE start::TIME >= '9:00'", `{at: "8:00"}`, "start::TIME >= TIME '08:00:00'", nil},
		{"SELECT max(took) AS most FROM trips WHERE took < INTERVAL 1 DAY", `{most: "30 hours"}`, "took < INTERVAL", nil},
		{"SELECT id, took FROM trips ORDER BY took LIMIT 2", `{took: "30 hours"}`, "2 → 3", nil},
		{"SELECT a.id, b.id FROM trips a JOIN trips b ON a.id < b.id WHERE b.id <= 3", "{id: 1, id_1: 4}", "b.id <= 4", nil},
	} {
		report := explain(t, db.SQL(c.query, tables, c.args...), c.pattern)
		require.NotEmpty(t, report.Explanations, c.query)
		assert.Contains(t, fmt.Sprint(report.Explanations[0].Repairs), c.want, c.query)
		added, err := whynot.Matches(report.Explanations[0].Repairs[0].AddedRows(), whynot.Pattern(c.pattern)).Count(t.Context())
		require.NoError(t, err, c.query)
		assert.Positive(t, added, c.query)
	}
}
