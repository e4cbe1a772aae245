// Package capture collects what the process writes to os.Stdout and os.Stderr, and delivers it in batches.
//
// Pipes stand in for the two files, so that the output of compiled libraries and child processes is caught too.
// There is one file.
package capture

import (
	"bytes"
	"errors"
	"log"
	"os"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

const (
	batchTime = 50 * time.Millisecond // a message for each line would take seconds for a long listing
	batchSize = 256 << 10
)

// Streams is the captured pair of standard streams.
type Streams struct {
	mu      sync.Mutex // one Flush at a time
	streams []*stream
}

// Start replaces os.Stdout, os.Stderr and the standard logger's output until Stop. It calls deliver, from other
// goroutines, with "stdout" or "stderr" and text that does not end inside a character.
func Start(deliver func(name, text string)) (*Streams, error) {
	s := new(Streams)
	for _, st := range []*stream{{name: "stdout", file: &os.Stdout}, {name: "stderr", file: &os.Stderr}} {
		st.original, st.deliver = *st.file, deliver
		if err := st.open(); err != nil {
			s.Stop()
			return nil, err
		}
		s.streams = append(s.streams, st)
	}
	return s, nil
}

// Flush returns once all that was written before it has been delivered. It replaces a stream that has been closed.
func (s *Streams) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.streams {
		if _, err := st.pipe.Write(st.marker); err == nil {
			<-st.drained
		} else if err := st.open(); err != nil {
			st.deliver("stderr", st.name+" is closed and could not be opened again: "+err.Error()+"\n")
		}
	}
}

// Stop puts the original streams back.
func (s *Streams) Stop() {
	s.Flush()
	for _, st := range s.streams {
		*st.file = st.original
		_ = st.pipe.Close() // it has just been drained
	}
	log.SetOutput(os.Stderr)
}

type stream struct {
	name     string
	file     **os.File
	original *os.File
	deliver  func(name, text string)

	pipe    *os.File
	marker  []byte // written by Flush; short enough for a pipe to keep it in one piece
	drained chan struct{}
}

func (st *stream) open() error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	st.pipe, *st.file = w, w
	st.marker, st.drained = []byte("\x00"+uuid.NewString()), make(chan struct{})
	log.SetOutput(os.Stderr)
	go st.read(r, st.marker, st.drained)
	return nil
}

func (st *stream) read(r *os.File, marker []byte, drained chan<- struct{}) {
	defer func() { _ = r.Close() }()
	var batch []byte
	send := func(n int) {
		if n > 0 {
			st.deliver(st.name, string(batch[:n]))
			batch = batch[n:]
		}
	}
	chunk, timed := make([]byte, 64<<10), false
	for {
		n, err := r.Read(chunk)
		batch = append(batch, chunk[:n]...)
		if at := bytes.Index(batch, marker); at >= 0 {
			send(at)
			batch = batch[len(marker):]
			drained <- struct{}{}
		}
		late := errors.Is(err, os.ErrDeadlineExceeded)
		if err != nil && !late {
			send(len(batch))
			return
		}
		// A deadline cannot fail to be set on a pipe that is open.
		if late || len(batch) >= batchSize {
			send(complete(batch, marker))
			timed = false
			_ = r.SetReadDeadline(time.Time{})
		}
		if !timed && complete(batch, marker) > 0 {
			timed = true
			_ = r.SetReadDeadline(time.Now().Add(batchTime))
		}
	}
}

// complete returns the length of text without a last, partial marker or character.
func complete(text, marker []byte) int {
	for at := max(0, len(text)-len(marker)); at < len(text); at++ {
		if bytes.HasPrefix(marker, text[at:]) || !utf8.FullRune(text[at:]) {
			return at
		}
	}
	return len(text)
}
