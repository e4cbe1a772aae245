package machine

// This file serves standard input to cells. Nothing can tell that a file is being read, so os.Stdin is swapped for a
// reader that asks the client, wherever a cell passes it to compiled code.

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
)

var processStdin = os.Stdin

type stdin struct {
	machine *Machine
	ask     func() (string, error)

	mu      sync.Mutex                     // one Read at a time
	pending atomic.Pointer[strings.Reader] // the rest of a line, which the end of a cell drops
}

// SetInput gives the source of lines, before any cell runs. An error from it, other than io.EOF, stops the cell.
func (m *Machine) SetInput(ask func() (string, error)) { m.stdin.ask = ask }

func (in *stdin) Close() error { return nil }

func (in *stdin) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	rest := in.pending.Load()
	if len(p) == 0 {
		return 0, nil
	}
	if rest == nil || rest.Len() == 0 {
		e := in.machine.epoch.Load()
		line, err := in.ask()
		if errors.Is(err, io.EOF) || err != nil && !in.machine.running.Load() {
			return 0, io.EOF
		} else if err != nil { // scanners would take it for the end of the input, and the cell would go on
			e.stop(&Panic{Kind: Failed, Value: err})
			if isGuarded() {
				panic(&Panic{Kind: stopped})
			}
			return 0, err
		}
		rest = strings.NewReader(line + "\n")
		in.pending.Store(rest)
	}
	return rest.Read(p)
}

// or returns the reader that stands for r.
func (in *stdin) or(r io.Reader) io.Reader {
	if f, ok := r.(*os.File); ok && f == processStdin && in.ask != nil {
		return in
	}
	return r
}
