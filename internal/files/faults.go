package files

// This file holds what users are told of a malformed file, whichever engine found the fault.

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/wording"
)

const (
	cutShort    = "the JSON ends in the middle of a value; the file may be cut short"
	jsonNotUTF8 = "the text is not UTF-8, as JSON must be; save the file as UTF-8"
	notParquet  = "the file is damaged, cut short or not Parquet"
	notAnObject = "a record is not an object, while others are"
)

func keyTwice(quotedKey string) string { return "an object has the key " + quotedKey + " twice" }

func noList(path, pointer string) error {
	return faultAt(path, 0, "there is no list at %q, where engine.Records says that the rows are", pointer)
}

func longRecord(path string, line int) error {
	return faultAt(path, line, "a record is not closed, or is longer than the limit of %d MB", maxRecordBytes>>20)
}

func badText(path string, line int, encoding string) error {
	if encoding != "utf-8" {
		return faultAt(path, line, "the text is not %s; the file may be damaged or cut short, or need another engine.Encoding", strings.ToUpper(encoding))
	}
	return faultAt(path, line, `the text is not UTF-8; say what it is, as in engine.Encoding("windows-1252") or engine.Encoding("utf-16"), `+
		"or save the file as UTF-8")
}

func strayReturn(path string, line int) error {
	return faultAt(path, line, "the line ends in a bare carriage return, and others in a line feed; save the file with one kind of line end")
}

func badQuote(path string, line int) error {
	return faultAt(path, line, "a quoted value is not closed, or has text after its closing quote; "+
		"the file may be cut short, or a quote inside the value may need doubling")
}

func badWidth(path string, line int, row string, cells, width int, firstRow bool) error {
	advice := "the row may be cut short, or be no part of the table; engine.Footer can say where that ends"
	if cells > width {
		advice = "a value that has the separator in it needs quotes"
	}
	if firstRow {
		advice += ", or else engine.SkipRows and engine.Separator can say where and how the table starts"
	}
	return faultAt(path, line, "%s has %s where the table has %d; %s", excerpt(row), wording.Counted(cells, "field"), width, advice)
}

// shown is a path as messages give it: from the working folder, if it lies within.
func shown(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// fault is an error at a place in a file.
type fault struct {
	path string
	line int // from 1, or 0 where the fault has no one line
	text string
	unit string // what line counts
}

func faultAt(path string, line int, format string, args ...any) error {
	return &fault{path, line, fmt.Sprintf(format, args...), "line"}
}

func (f *fault) Error() string {
	if f.line == 0 {
		return shown(f.path) + ": " + f.text
	}
	return fmt.Sprintf("%s, %s %d: %s", shown(f.path), f.unit, f.line, f.text)
}

func badCompression(path string, line int, reason string) error {
	return faultAt(path, line, "the compressed data is cut short or damaged (%s); fetch the file again", reason)
}
