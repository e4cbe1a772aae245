// Package custom builds a kernel that has more packages for cells to import. It unpacks the running binary's own source,
// adds the modules, has the library's generator write their tables, and compiles. Read custom.go first.
package custom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/wherefore-kernel/wherefore"
)

// modFile stands in for go.mod, so that the new binary's own source is the same as this one's.
const modFile = "added.mod"

// Build writes a kernel with the modules to a path, or leaves what is there. It tells log what cells can import, and what they cannot.
func Build(ctx context.Context, modules []Module, binary, version string, log io.Writer) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("building a kernel needs Go and a C compiler, and there is no go on PATH")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	// Go compiles again what has moved, so the source has a fixed place.
	source := filepath.Join(cache, "wherefore", "source")
	if err := errors.Join(os.MkdirAll(filepath.Dir(source), 0o755), os.MkdirAll(filepath.Dir(binary), 0o755)); err != nil {
		return err
	}
	lock := flock.New(source + ".lock")
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, errors.New("another `wherefore build` is running"))
	}
	draft := binary + ".part"
	defer func() { err = errors.Join(err, os.RemoveAll(source), os.RemoveAll(draft), lock.Unlock()) }()
	if err := unpack(source, modules); err != nil {
		return err
	}

	run := func(doing, program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = source, log, log
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "CGO_ENABLED=1", "GOFLAGS="+os.Getenv("GOFLAGS")+" -buildvcs=false -mod=mod -modfile="+modFile)
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s failed, so the registered kernel is unchanged: %w", doing, err)
		}
		return nil
	}
	get, generate := []string{"get"}, []string{"run", "./kernel/internal/library/generate"}
	for _, m := range modules {
		if m.folder == "" && !m.standard() {
			get = append(get, m.pattern()+"@"+cmp.Or(m.version, "upgrade"))
		}
		generate = append(generate, m.pattern(), m.String())
	}
	if len(get) > 1 {
		if err := run("downloading", "go", get...); err != nil {
			return err
		}
	}
	fmt.Fprintln(log, "Compiling, which takes some minutes the first time.")
	if err := run("reading the packages", "go", generate...); err != nil {
		return err
	}
	if err := run("compiling", "go", "build", "-ldflags=-s -X main.builtFrom="+version, "-o", draft, "./cmd/wherefore"); err != nil {
		return err
	}
	if err := run("starting the new kernel", draft, "version"); err != nil { // which runs each package's init
		return err
	}
	return os.Rename(draft, binary)
}

func unpack(source string, modules []Module) error {
	if err := os.RemoveAll(source); err != nil {
		return err
	}
	if err := os.CopyFS(source, wherefore.Source); err != nil {
		return err
	}
	required, err := requirements(source, modules)
	if err != nil {
		return err
	}
	sums, err := fs.ReadFile(wherefore.Source, "go.sum")
	return errors.Join(err, os.WriteFile(filepath.Join(source, modFile), required, 0o644), os.WriteFile(filepath.Join(source, "added.sum"), sums, 0o644))
}
