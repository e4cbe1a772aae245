package connect

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASparkBefore41IsRefused(t *testing.T) {
	for version, admitted := range map[string]bool{
		"3.5.6": false, "4.0.1": false, "unknown": false, "4.1.0-preview1": true, "4.1.2.7-vendor": true, "4.10.0": true, "5.0.0": true,
	} {
		err := query(t.Context(), (&fake{version: version}).serve(t).client(t, nil))
		if admitted {
			assert.NoError(t, err, version)
		} else {
			assert.ErrorContains(t, err, `runs Spark "`+version+`"; version 4.1 or later is needed`)
		}
	}
}

func TestARejectedSettingMattersOnlyIfItChangesResults(t *testing.T) {
	settings := map[string]string{"ansi": "true", "zone": "UTC", "sources": "", "cache": "15"}
	run := func(locked map[string]string) error {
		c := (&fake{locked: locked}).serve(t).client(t, settings, "cache")
		return c.Do(t.Context(), func(s *Session) error {
			restore, err := s.Set(t.Context(), "cache", "1")
			restore()
			return err
		})
	}
	assert.NoError(t, run(map[string]string{"cache": "0", "ansi": "TRUE"}))
	assert.ErrorContains(t, run(map[string]string{"cache": "0", "zone": "CET", "sources": "orc"}),
		`does not let a session set sources="" and zone="UTC", without which queries could give other results`)
}

func TestTheHeartbeatOutpacesDynamicAllocation(t *testing.T) {
	for timeout, want := range map[string]time.Duration{
		"": 5 * time.Minute, "2d": 5 * time.Minute, "1h": 5 * time.Minute, "60": 20 * time.Second, "60s": 20 * time.Second,
		"3MIN": time.Minute, "6m": 2 * time.Minute, "9000ms": 3 * time.Second, "0": time.Second,
	} {
		assert.Equal(t, want, heartbeat(timeout), timeout)
	}
}

func TestOnlyASessionThatHoldsAResultAndIsInUseIsKeptAlive(t *testing.T) {
	held := func(then func(*Client, *Session)) *fake {
		f := (&fake{locked: map[string]string{idleExecutors: "1s"}}).serve(t)
		c := f.client(t, nil)
		require.NoError(t, query(t.Context(), c))
		c.session.defined.Store("kept", true)
		then(c, c.session)
		return f
	}
	quiet := map[string]*fake{
		"holds nothing": held(func(*Client, *Session) {}),
		"has dropped it": held(func(_ *Client, s *Session) {
			s.defined.Delete("kept")
			s.Hold("kept")
		}),
		"was left overnight": held(func(c *Client, s *Session) {
			c.used.Add(-9 * 60 * 60)
			s.Hold("kept")
		}),
	}
	used := held(func(_ *Client, s *Session) { s.Hold("kept") })
	require.Eventually(t, func() bool { return used.count("ExecutePlan") > 2 }, time.Minute, 10*time.Millisecond)
	for name, f := range quiet {
		assert.Equal(t, 2, f.count("ExecutePlan")+f.count("AnalyzePlan"), "a session that %s", name)
	}
}
