package lazy

import (
	"errors"
	"math"

	"github.com/wherefore-kernel/wherefore/internal/backend"
)

// Session is an engine with its limits.
type Session struct {
	backend backend.Backend
	maxRows int
}

// Option changes how a session is set up. It is an alias so that Open takes the public type that is defined from it.
type Option = struct {
	apply func(*Session)
}

// MaxRows sets the most rows that a session collects at a time.
func MaxRows(n int) Option { return Option{func(s *Session) { s.maxRows = min(n, math.MaxInt32-1) }} }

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
	return s, nil
}

// Backend returns the engine that runs the session's plans.
func (s *Session) Backend() backend.Backend { return s.backend }
