package cell

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/kernel/internal/capture"
)

// notebook runs cells and collects what they print and show.
type notebook struct {
	*Session
	t          *testing.T
	streams    *capture.Streams
	setContext func(context.Context)
	count      int

	mu             sync.Mutex
	stdout, stderr strings.Builder
}

type outcome struct {
	text     string // what was printed, and then shown
	warnings string
	err      *Error
}

// newNotebook returns a session that has imported the packages of common use.
func newNotebook(t *testing.T) *notebook {
	t.Helper()
	session, err := NewSession()
	require.NoError(t, err)
	t.Cleanup(session.Close)
	n := &notebook{Session: session, t: t, setContext: Declare[context.Context](session, "ctx"), count: -1}
	n.must(`import ("strings"; "sort"; "errors"; "time"; "os"; "math"; "sync"; "log"; "strconv"; "encoding/json")`)
	return n
}

func (n *notebook) deliver(name, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if name == "stdout" {
		n.stdout.WriteString(text)
	} else {
		n.stderr.WriteString(text)
	}
}

func (n *notebook) run(code string) outcome { return n.runUntil(context.Background(), code) }

func (n *notebook) runUntil(interrupt context.Context, code string) outcome {
	n.t.Helper()
	var err error
	n.streams, err = capture.Start(n.deliver)
	require.NoError(n.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	n.t.Cleanup(cancel)
	n.setContext(ctx)
	n.count++
	failure := n.Run(interrupt, Cell{Code: code, Count: n.count, Cancel: cancel, Show: func(values []any) error {
		fmt.Print(strings.TrimSuffix(fmt.Sprintln(values...), "\n"))
		return nil
	}})
	n.streams.Stop()

	n.mu.Lock()
	defer n.mu.Unlock()
	defer n.stdout.Reset()
	defer n.stderr.Reset()
	return outcome{n.stdout.String(), n.stderr.String(), failure}
}

// must runs a cell that should succeed, and returns its text.
func (n *notebook) must(code string) string {
	n.t.Helper()
	got := n.run(code)
	if got.err != nil {
		n.t.Fatalf("%s\nafter printing: %s", got.err.Report(), got.text)
	}
	return got.text
}
