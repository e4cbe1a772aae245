package site

// This file has the errors that know where their cause was written.

// Error is an error of the query that a call made.
type Error struct {
	Position Position
	// Own is set if the fault is in that very call, and not just somewhere in the query that ends there.
	Own bool
	// Text, if not empty, is the argument of the call that has the fault at the byte Offset.
	Text   string
	Offset int
	Err    error
}

func (e *Error) Error() string {
	if position := e.Position.String(); position != "" {
		return position + ": " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
