// Package disk is the file system as an engine sees it: this machine's for the embedded engine, and a cluster's for
// Spark. Read disk.go first; paths.go takes apart paths that may be URLs.
package disk

import (
	"context"
	"errors"
	"io/fs"
)

// Disk holds files. Its methods other than Abs take the paths that Abs gives, and report a fault of the file system as
// an *fs.PathError.
type Disk interface {
	// Abs makes a user's path absolute and clean, or refuses a path that the disk cannot have.
	Abs(path string) (string, error)
	// View starts a look at names and sizes.
	View(ctx context.Context) View

	ReadFile(ctx context.Context, path string) ([]byte, error)
	// Checksum returns the SHA-256 of a file in hexadecimal.
	Checksum(ctx context.Context, path string) (string, error)
	// WriteFile returns once the content would outlast a crash.
	WriteFile(ctx context.Context, path string, content []byte) error
	// Mkdir makes a folder. On a machine's own disk, the folder above it must exist.
	Mkdir(ctx context.Context, path string) error
	// Rename replaces any file at the new path.
	Rename(ctx context.Context, from, to string) error
	RemoveAll(ctx context.Context, path string) error
}

// View tells what a disk holds. It may remember its answers, so it serves one purpose and is dropped.
type View interface {
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir lists a folder by name. The caller is about to look this many levels further down, which may be Deep.
	ReadDir(folder string, further int) ([]fs.DirEntry, error)
	// Identity tells apart two versions of a file that have one size and modification time, where the disk can.
	Identity(path string) string
	// Real returns the name of a file or a folder that goes through no link.
	Real(path string) string
}

// Cause leaves out of an error the path that it names, for a message that names another.
func Cause(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

// Deep is more levels than any folder has.
const Deep = 1 << 10
