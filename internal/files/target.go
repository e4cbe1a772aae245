package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/disk"
	"github.com/wherefore-kernel/wherefore/internal/source"
)

// Target is a file to be written, and the form that it is to have on any engine.
type Target struct {
	Given, Path string // the user's path, and the absolute one
	Format      source.Format
	Separator   string // of CSV
	Array       bool   // JSON records are the members of one array
	Gzip        bool
	Guard       bool // CSV text that a spreadsheet would run gets an apostrophe in front
}

var targets = map[string]Target{
	".parquet": {Format: source.Parquet},
	".csv":     {Format: source.CSV, Separator: ","},
	".tsv":     {Format: source.CSV, Separator: "\t"},
	".jsonl":   {Format: source.JSON},
	".ndjson":  {Format: source.JSON},
	".json":    {Format: source.JSON, Array: true},
}

// NewTarget takes the form of a file from its extension.
func NewTarget(d disk.Disk, path string, options source.WriteOptions) (Target, error) {
	abs, err := d.Abs(path)
	if err != nil {
		return Target{}, err
	}
	t, known := targets[extension(path)]
	t.Given, t.Path, t.Gzip = path, abs, strings.EqualFold(filepath.Ext(path), ".gz")
	t.Guard = t.Format == source.CSV && !options.KeepFormulas
	if !known || t.Gzip && t.Format == source.Parquet {
		return t, fmt.Errorf("cannot tell which format to write %q in; end it in .parquet, or in .csv, .tsv, .jsonl or .json "+
			"with or without .gz", path)
	}
	return t, nil
}

// A spreadsheet runs text that matches FormulaStart, unless it is just a SignedNumber. Both mean the same in RE2 and in
// Java.
const (
	FormulaStart = `^([\t\r\n]|[ \t\n\f\r]*[=+@＝＋＠－-])`
	SignedNumber = `^[+-]\d+(\.\d+)?\z`
)

var formulaStart, signedNumber = regexp.MustCompile(FormulaStart), regexp.MustCompile(SignedNumber)

// Heading returns a column's name as the file is to have it.
func (t Target) Heading(name string) string {
	if t.Guard && formulaStart.MatchString(name) && !signedNumber.MatchString(name) {
		return "'" + name
	}
	return name
}

// Replaced returns the file that a write to path would replace, or nil if there is none. It fails where no file can be
// written.
func Replaced(view disk.View, path string) (fs.FileInfo, error) {
	old, err := view.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err = view.Stat(disk.Dir(path)); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("there is no folder %s", shown(disk.Dir(path)))
		}
		return nil, err
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, errors.New("it is a folder or a device")
	case old.Mode().Perm()&0o222 == 0:
		return nil, errors.New("it is read-only")
	}
	return old, nil
}

// DraftBeside returns a new path in the folder of another. It is hidden, so that a read of the folder passes over it.
func DraftBeside(path string) string { return disk.Join(disk.Dir(path), ".wherefore-"+rand.Text()) }

// CannotWrite names the user's path in place of the draft's.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, disk.Cause(err))
}
