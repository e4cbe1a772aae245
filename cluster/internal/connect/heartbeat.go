package connect

// This file keeps a cluster from freeing what a session cannot make again. By default Spark ends a session that is idle
// for an hour, and a session that holds nothing of the kind is left to end: the next action opens another.

import (
	"fmt"
	"strings"
	"time"
)

// idleExecutors is how long dynamic allocation leaves an idle executor that holds blocks. By default it is for ever.
const idleExecutors = "spark.dynamicAllocation.cachedExecutorIdleTimeout"

const (
	slowestHeartbeat = 5 * time.Minute
	// longestIdle takes a session through a working day, and lets go of one in a notebook that was left open.
	longestIdle = 8 * time.Hour
)

// heartbeat returns the time between beats, given the value of idleExecutors.
func heartbeat(timeout string) time.Duration {
	timeout = strings.Replace(strings.ToLower(strings.TrimSpace(timeout)), "min", "m", 1)
	if strings.Trim(timeout, "0123456789") == "" {
		timeout += "s"
	}
	limit, err := time.ParseDuration(timeout)
	if err != nil { // it is not set, or is in days
		return slowestHeartbeat
	}
	return min(max(limit/3, time.Second), slowestHeartbeat)
}

// Hold keeps the session, and the executors that have a view's blocks, from being ended as idle. It does so until the
// view is dropped, unless the client goes unused for longestIdle.
func (s *Session) Hold(view string) {
	// Below an aggregate, a limit reads the first row of every partition, each where its block is.
	touch := SQL(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s LIMIT 1)", view))
	go func() {
		for {
			select {
			case <-s.life.Done():
				return
			case <-time.After(s.heartbeat):
			}
			if !s.Has(view) {
				return
			}
			if time.Since(time.Unix(s.client.used.Load(), 0)) < longestIdle {
				_ = s.execute(s.life, Message{"root": touch}, func(reply) error { return nil }) // the next query meets whatever is wrong
			}
		}
	}()
}
