package disk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Local is this machine's file system.
type Local struct{}

// Abs resolves a path against the working folder.
func (Local) Abs(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("the path is empty")
	case IsURL(path):
		return "", fmt.Errorf("%s is a URL; only local files can be used without a cluster", Redacted(path))
	}
	return filepath.Abs(path)
}

// View returns one that remembers only real names.
func (Local) View(context.Context) View { return localView{map[string]string{}} }

type localView struct{ reals map[string]string }

// IsLocal reports whether a view is of this machine's file system, where a look at a folder takes no time.
func IsLocal(v View) bool {
	_, ok := v.(localView)
	return ok
}

func (localView) Stat(path string) (fs.FileInfo, error)               { return os.Stat(path) }
func (localView) ReadDir(folder string, _ int) ([]fs.DirEntry, error) { return os.ReadDir(folder) }
func (localView) Identity(path string) string                         { return identity(path) }

func (v localView) Real(path string) string {
	real, known := v.reals[path]
	if known || path == filepath.Dir(path) {
		return cmp.Or(real, path)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		real, _ = filepath.EvalSymlinks(path) // a broken link is its own name
	}
	if real == "" {
		real = filepath.Join(v.Real(filepath.Dir(path)), filepath.Base(path))
	}
	v.reals[path] = real
	return real
}

// ReadFile returns the content of a file.
func (Local) ReadFile(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) }

// Checksum returns the SHA-256 of a file.
func (Local) Checksum(_ context.Context, path string) (sum string, err error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// WriteFile writes a file and puts it on the disk.
func (Local) WriteFile(_ context.Context, path string, content []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Sync(), f.Close())
}

// Mkdir makes a folder.
func (Local) Mkdir(_ context.Context, path string) error { return os.Mkdir(path, 0o777) }

// Rename moves a file or a folder in one step.
func (Local) Rename(_ context.Context, from, to string) error { return os.Rename(from, to) }

// RemoveAll removes a path and all below it.
func (Local) RemoveAll(_ context.Context, path string) error { return os.RemoveAll(path) }
