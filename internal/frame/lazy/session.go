package lazy

// This file has the session and its options.

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
)

// Session is an engine with its limits.
type Session struct {
	backend backend.Backend
	maxRows int
	memory  *int64 // in bytes, if the user set a limit
	closed  atomic.Bool
}

// Close ends the engine.
func (s *Session) Close() error {
	s.closed.Store(true)
	return s.backend.Close()
}

// Closed reports whether Close was called.
func (s *Session) Closed() bool { return s.closed.Load() }

// Option changes how a session is set up. It is an alias so that Open takes the public type that is defined from it.
type Option = struct {
	apply func(*Session)
}

// MaxRows sets the most rows that a session collects at a time.
func MaxRows(n int) Option { return Option{func(s *Session) { s.maxRows = min(n, math.MaxInt32-1) }} }

// MemoryLimit sets the most memory that the session's engine takes.
func MemoryLimit(bytes int64) Option { return Option{func(s *Session) { s.memory = &bytes }} }

// leastMemory is about what DuckDB needs to read a file. A smaller limit is likely to be in the wrong unit.
const leastMemory = 16_000_000

// NewSession returns a session that collects at most maxRows rows at a time.
func NewSession(b backend.Backend, maxRows int) *Session {
	return &Session{backend: b, maxRows: maxRows}
}

// Open returns a session with the user's options.
func Open[O ~Option](b backend.Backend, opts []O) (*Session, error) {
	s := NewSession(b, 1_000_000)
	for _, opt := range opts {
		if apply := Option(opt).apply; apply != nil {
			apply(s)
		}
	}
	if s.maxRows < 1 {
		return nil, errors.New("MaxRows must be at least 1")
	}
	if s.memory != nil {
		limited, ok := b.(backend.MemoryLimiter)
		if !ok {
			return nil, errors.New("MemoryLimit applies only to the embedded engine; set spark.executor.memory on the cluster instead")
		}
		if *s.memory < leastMemory {
			return nil, fmt.Errorf("MemoryLimit(%d): the limit is in bytes, and must be at least %d; 1 << 30 is a gigabyte", *s.memory, leastMemory)
		}
		limited.LimitMemory(*s.memory)
	}
	return s, nil
}

// Embedded reports whether the engine runs in this process, where a small query takes no time to start.
func (s *Session) Embedded() bool {
	_, limited := s.backend.(backend.MemoryLimiter)
	return limited
}

// Backend returns the engine that runs the session's plans.
func (s *Session) Backend() backend.Backend { return s.backend }
