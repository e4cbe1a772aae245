package progress

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrackerFollowsTheLatestOpenWork(t *testing.T) {
	ctx, tracker := Track(t.Context())
	now := func() State {
		state, busy := tracker.Now()
		assert.True(t, busy)
		return state
	}
	endOuter := Step(ctx, "Explaining")
	endInner := Step(ctx, "Tracing")
	endQuery := Query(ctx, func() float64 { return 0.25 })
	assert.Equal(t, State{"Tracing", 0.25}, now())
	endQuery()
	endInner()
	assert.Equal(t, State{"Explaining", Unknown}, now())
	endOuter()
	_, busy := tracker.Now()
	assert.False(t, busy)
}

func TestALoopStandsForItsQueries(t *testing.T) {
	ctx, tracker := Track(t.Context())
	defer Loop(ctx, func() float64 { return 0.5 })()
	defer Query(ctx, func() float64 { return 0.9 })()
	state, _ := tracker.Now()
	assert.Equal(t, State{Fraction: 0.5}, state)
}
