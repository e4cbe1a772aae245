package files

// This file gives DuckDB a copy in plain UTF-8 of each file that it cannot decode.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// copies is a temporary folder, made when it is first needed, with a private folder in it for each probe that needs one.
// It is a draft that is never finished, so that the next session clears it if this one is killed.
type copies struct {
	mu      sync.Mutex
	root    string
	discard func()
}

func (c *copies) newFolder(ctx context.Context) (folder string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.root == "" {
		if c.root, c.discard, err = disk.Draft(ctx, disk.Local{}, os.TempDir()); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(c.root, "")
}

func (c *copies) remove() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.root != "" {
		c.discard()
	}
}

// quotedWords matches a first cell that is one cell to DuckDB too, which takes a byte order mark for text while it skips
// rows, and so misses a quote after it.
var quotedWords = regexp.MustCompile(`^"\w+( \w+)*"[^"]`)

// decode copies a file if DuckDB needs that, and returns what a source.Part has for Decoded.
func (e embedded) decode(ctx context.Context, f Ends) (folder string, err error) {
	if f.encoding == "utf-8" && (!f.marked || f.start[0] != '"' || quotedWords.Match(f.start)) {
		return "", nil
	}
	if e.decoded == "" {
		if e.decoded, err = e.copies.newFolder(ctx); err != nil {
			return "", err
		}
	}
	copied := e.decoded + f.Path
	err = readText(ctx, f.Path, f.Compression, f.encoding, func(r io.Reader) error {
		if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
			return err
		}
		out, err := os.Create(copied)
		if err != nil {
			return err
		}
		w := bufio.NewWriterSize(struct{ io.Writer }{out}, TailBytes)
		_, err = io.Copy(w, r)
		return errors.Join(err, w.Flush(), out.Close())
	})
	if err != nil {
		return "", faultAt(f.Path, 0, "cannot keep a copy in UTF-8: %v; save the file as UTF-8, or set TMPDIR to a folder with room", err)
	}
	return e.decoded, checkDecoded(ctx, f, copied)
}

// checkDecoded finds bytes that mean nothing in a file's encoding. The decoder puts U+FFFD in their place, which a file in
// UTF-16 may also have of its own.
func checkDecoded(ctx context.Context, f Ends, copied string) error {
	beyond := func(own int) int {
		return firstLine(ctx, copied, source.Uncompressed, "utf-8", func(line []byte) bool {
			own -= bytes.Count(line, []byte("\uFFFD"))
			return own < 0
		})
	}
	if f.encoding == "utf-8" || beyond(0) == 0 {
		return nil
	}
	own := 0
	err := readBytes(ctx, f.Path, f.Compression, func(r io.Reader) error {
		for unit := make([]byte, 2); ; {
			if _, err := io.ReadFull(r, unit); err != nil {
				return ctx.Err() // the file has just been read to its end
			} else if string(unit) == "\xFF\xFD" || string(unit) == "\xFD\xFF" {
				own++
			}
		}
	})
	if line := beyond(own); err == nil && line > 0 {
		return badText(f.Path, line, f.encoding)
	}
	return err
}
