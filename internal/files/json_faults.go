package files

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
)

// No data comes through this file. It uses encoding/json to find the line of a fault, since what DuckDB calls a line
// is a count of records, and for malformed ones is too high by one or two.

var jsonError = regexp.MustCompile(`(Malformed JSON|JSON transform error) in file .* in (?:line|record/value) (\d+): (.*)`)

// explainJSON places an error that DuckDB raised in one of the part's files.
func explainJSON(ctx context.Context, err error, part source.Part) error {
	path := part.Paths[max(0, slices.IndexFunc(part.Paths, func(path string) bool { return namesFile(err, part.Decoded+path) }))]
	if strings.Contains(err.Error(), "maximum_object_size") {
		return longRecord(path, 0)
	}
	if strings.Contains(err.Error(), ducksql.NoListInFile) {
		return noList(path, part.JSON.Within)
	}
	m := jsonError.FindStringSubmatch(err.Error())
	if m == nil {
		return faultAt(path, 0, "%s", gist(err))
	}
	record, _ := strconv.Atoi(m[2]) // the pattern allows only digits
	reason, _, _ := strings.Cut(strings.TrimRight(m[3], ". "), ". Try ")
	if m[1] != "Malformed JSON" {
		if _, key, twice := strings.Cut(reason, " has duplicate key "); twice {
			reason = keyTwice(key)
		}
		n := 0
		return faultAt(path, findRecord(ctx, path, part, func([]byte) bool { n++; return n == record }), "%s", gist(errors.New(reason)))
	}
	if strings.Contains(reason, "UTF-8") || strings.Contains(reason, "UTF-16") {
		line := firstLine(ctx, path, part.Compression, "utf-8", func(line []byte) bool { return !utf8.Valid(line) })
		return faultAt(path, line, jsonNotUTF8)
	}
	if reason == "unexpected end of data" {
		reason = cutShort
	} else {
		reason = "malformed JSON: " + reason
	}
	if part.JSON.Framing == source.Lines {
		// DuckDB accepts NaN and trailing commas, so lines well before the one it names are passed over.
		n := 0
		line := findRecord(ctx, path, part, func(text []byte) bool { n++; return n >= record-1 && !json.Valid(text) })
		if line == 0 {
			n = 0
			line = findRecord(ctx, path, part, func([]byte) bool { n++; return n == record-1 })
		}
		return faultAt(path, line, "%s", reason)
	}
	if line, own := syntaxFault(ctx, path, part.Compression); line > 0 {
		return faultAt(path, line, "%s", own)
	}
	return faultAt(path, 0, "%s", reason)
}

// strayRecord reports the first record that is not an object, in files where others are.
func (embedded) strayRecord(ctx context.Context, parts []source.Part) error {
	for _, part := range parts {
		for _, path := range part.Paths {
			if line := findRecord(ctx, path, part, func(text []byte) bool { return text[0] != '{' && text[0] != 'n' }); line > 0 {
				return faultAt(path, line, notAnObject)
			}
		}
	}
	return faultAt(parts[0].Paths[0], 0, notAnObject)
}

func (embedded) unclosedArray(ctx context.Context, f Ends) error {
	if line, reason := syntaxFault(ctx, f.Path, f.Compression); line > 0 {
		return faultAt(f.Path, line, "%s", reason)
	}
	return faultAt(f.Path, 0, cutShort)
}

// findRecord returns the line on which the first record that match accepts starts, or 0.
func findRecord(ctx context.Context, path string, part source.Part, match func([]byte) bool) int {
	if part.JSON.Within != "" {
		return 0
	}
	if part.JSON.Framing == source.Lines {
		return firstLine(ctx, path, part.Compression, "utf-8", func(line []byte) bool {
			line = bytes.TrimSpace(line)
			return len(line) > 0 && match(line)
		})
	}
	offset, err := eachRecord(ctx, path, part.Compression, match)
	if err != nil {
		return 0
	}
	return lineAt(ctx, path, part.Compression, offset)
}

// syntaxFault returns the line and nature of the first fault in a file's syntax, or 0.
func syntaxFault(ctx context.Context, path string, compression source.Compression) (line int, reason string) {
	offset, err := eachRecord(ctx, path, compression, func([]byte) bool { return false })
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return lineAt(ctx, path, compression, offset), cutShort
	case errors.As(err, &syntax):
		return lineAt(ctx, path, compression, offset), fmt.Sprintf("malformed JSON: %v", syntax)
	default:
		return 0, ""
	}
}

// eachRecord goes through values, and the members of an array that comes first. It returns the offset of the one that
// stop accepts, or else an error and its offset: io.EOF if all is well.
func eachRecord(ctx context.Context, path string, compression source.Compression, stop func([]byte) bool) (offset int64, err error) {
	err = readText(ctx, path, compression, "utf-8", func(r io.Reader) error {
		in := bufio.NewReader(withLineFeeds(r))
		start, _ := in.Peek(in.Size()) // a shorter file gives what it has
		inArray := bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
		d := json.NewDecoder(in)
		if inArray {
			_, _ = d.Token() // the bracket that was just seen
		}
		for {
			var record json.RawMessage
			var err error
			if inArray && !d.More() {
				if _, err = d.Token(); err == nil {
					inArray = false
					continue
				}
			} else if err = d.Decode(&record); err == nil {
				if offset = d.InputOffset() - int64(len(record)); stop(record) {
					return nil
				}
				continue
			}
			// The decoder still holds the record that it failed on, and its own offsets leave out the array's tokens.
			rest, _ := io.ReadAll(d.Buffered())
			offset = d.InputOffset()
			var syntax *json.SyntaxError
			if errors.As(json.Unmarshal(rest, &record), &syntax) && !strings.Contains(err.Error(), "expected comma") {
				offset += max(0, min(syntax.Offset, int64(len(bytes.TrimRight(rest, " \t\r\n"))))-1)
			}
			if inArray && err == io.EOF {
				offset = d.InputOffset() - 1
				return io.ErrUnexpectedEOF
			}
			return err
		}
	})
	return offset, err
}

func lineAt(ctx context.Context, path string, compression source.Compression, offset int64) int {
	line := 1
	err := readText(ctx, path, compression, "utf-8", func(r io.Reader) error {
		in := bufio.NewReader(io.LimitReader(withLineFeeds(r), offset))
		for {
			switch _, err := in.ReadSlice('\n'); {
			case err == nil:
				line++
			case err == io.EOF:
				return nil
			case !errors.Is(err, bufio.ErrBufferFull):
				return err
			}
		}
	})
	if err != nil {
		return 0
	}
	return line
}
