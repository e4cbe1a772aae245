package duck

// This file tells what kind of database a target is.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/engine/internal/database/postgres"
	"github.com/wherefore-kernel/wherefore/engine/internal/database/sqlite"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
)

const kinds = "a target is the path of a DuckDB or SQLite file, or a URL that starts with postgres://"

// secretive matches a target that may be the address of some server, and so may have a password.
var secretive = regexp.MustCompile(`(?i)://|:.*@|(password|pwd|token|secret)\w*\s*=`)

// open returns the database at a target. It tells the kind of a file by its first bytes.
func (e *engine) open(target string) (database.Database, error) {
	if target == "" {
		return nil, errors.New("the target is empty; " + kinds + ", which by itself takes all from PGHOST and the like")
	}
	path, err := disk.Local{}.Abs(target)
	var head string
	if err == nil {
		head, err = headOf(path)
	}
	switch {
	case err != nil && postgres.IsTarget(target):
		return postgres.New(target)
	case err != nil && secretive.MatchString(target):
		return nil, errors.New("the target is of no kind that can be attached; " + kinds)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", target, disk.Cause(err))
	case head == sqlite.Header:
		real, err := filepath.EvalSymlinks(path) // its log lies beside that
		return &sqlite.File{Path: real}, err
	case len(head) >= 12 && head[8:12] == "DUCK":
		return newDuckFile(e, path), nil
	}
	return nil, fmt.Errorf("%s is neither a DuckDB nor a SQLite database; Read takes files such as CSV, JSON and Parquet", target)
}

func headOf(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	head, err := io.ReadAll(io.LimitReader(file, int64(len(sqlite.Header))))
	return string(head), errors.Join(err, file.Close())
}
