package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// operation is a request to Disk.java, which applies it to each path.
type operation struct {
	Name    string   `json:"operation"`
	Paths   []string `json:"paths"`
	Further int      `json:"further,omitempty"`
	Content []byte   `json:"content,omitempty"`
	To      string   `json:"to,omitempty"`
}

// call runs an operation on the driver. Spark evaluates a projection of constant rows while it plans, so there is no job.
func call[Result any](ctx context.Context, st *Storage, op operation) (Result, error) {
	request, _ := json.Marshal(op) // plain data always marshals
	query := "SELECT reflect('wherefore.storage.Disk', 'call', request) FROM VALUES (" + sparksql.Text(string(request)) + ") AS t(request)"
	var answer struct {
		Result        Result
		Path, Failure string
	}
	err := st.do(ctx, func(s *connect.Session) error {
		return s.Query(ctx, connect.SQL(query), []*types.Type{types.Text}, func(row []any) error {
			text, _ := row[0].(string)
			return json.Unmarshal([]byte(text), &answer)
		})
	})
	if err == nil && answer.Failure != "" {
		err = pathError(op.Name, answer.Path, answer.Failure)
	}
	return answer.Result, err
}

// callOn runs an operation on one path.
func callOn[Result any](ctx context.Context, st *Storage, path string, op operation) (result Result, err error) {
	op.Paths = []string{path}
	results, err := call[[]Result](ctx, st, op)
	if err != nil {
		return result, err
	}
	return results[0], nil
}

func pathError(op, path, failure string) error {
	return &fs.PathError{Op: op, Path: path, Err: reason(failure)}
}

func reason(failure string) error {
	switch failure {
	case "missing":
		return fs.ErrNotExist
	case "denied":
		return fs.ErrPermission
	default:
		return errors.New(failure)
	}
}

// shortURL matches the start of a URL with no host, as Hadoop prints them: file:/data.
var shortURL = regexp.MustCompile(`^([a-z][a-z0-9+.-]+):/([^/]|$)`)

// Abs resolves a relative path against this machine's working folder. A path without a scheme is on the cluster's
// default file system.
func (*Storage) Abs(path string) (string, error) {
	path = shortURL.ReplaceAllString(path, "$1:///$2")
	if hidden := disk.Redacted(path); hidden != path {
		return "", fmt.Errorf("%s has credentials in it; give them to Spark in its own settings", hidden)
	}
	if disk.IsURL(path) {
		return disk.Join(path, ""), nil
	}
	return disk.Local{}.Abs(path)
}

// ReadFile returns the content of a small file.
func (st *Storage) ReadFile(ctx context.Context, path string) ([]byte, error) {
	return callOn[[]byte](ctx, st, path, operation{Name: "read"})
}

// Checksum returns the SHA-256 of a file, which the driver reads.
func (st *Storage) Checksum(ctx context.Context, path string) (string, error) {
	return callOn[string](ctx, st, path, operation{Name: "checksum"})
}

func (st *Storage) change(ctx context.Context, path string, op operation) error {
	_, err := callOn[any](ctx, st, path, op)
	return err
}

// WriteFile writes a small file.
func (st *Storage) WriteFile(ctx context.Context, path string, content []byte) error {
	return st.change(ctx, path, operation{Name: "write", Content: content})
}

// Mkdir makes a folder.
func (st *Storage) Mkdir(ctx context.Context, path string) error {
	return st.change(ctx, path, operation{Name: "mkdir"})
}

// Rename moves a file or a folder, in one step where the file system can.
func (st *Storage) Rename(ctx context.Context, from, to string) error {
	return st.change(ctx, from, operation{Name: "rename", To: to})
}

// RemoveAll removes a path and all below it.
func (st *Storage) RemoveAll(ctx context.Context, path string) error {
	return st.change(ctx, path, operation{Name: "remove"})
}

// Small reports whether a table is within the limits for fetching it.
func (st *Storage) Small(files int, bytes int64) bool {
	return files <= st.Limits.SmallFiles && bytes <= st.Limits.SmallBytes
}

// Fetch returns the content of each file.
func (st *Storage) Fetch(ctx context.Context, paths []string) ([][]byte, error) {
	return call[[][]byte](ctx, st, operation{Name: "read", Paths: paths})
}

// Schemas returns, for each Parquet file, one with its schema and no rows.
func (st *Storage) Schemas(ctx context.Context, paths []string) ([][]byte, error) {
	footers, err := call[struct {
		Distinct [][]byte
		Files    []any
	}](ctx, st, operation{Name: "schemas", Paths: paths})
	if err != nil {
		return nil, err
	}
	schemas := make([][]byte, len(paths))
	for i, outcome := range footers.Files {
		switch outcome := outcome.(type) {
		case float64:
			schemas[i] = footers.Distinct[int(outcome)]
		case string:
			if outcome == "missing" || outcome == "denied" {
				return nil, pathError("read", paths[i], outcome)
			}
			return nil, damaged(paths[i], strings.TrimRight(outcome, ". "))
		}
	}
	return schemas, nil
}
