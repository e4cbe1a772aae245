package disk

// This file gives a write a place to work in, and clears the places of writers that were killed.

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// DraftPrefix starts the name of every draft. It hides the draft from a read of the folder.
const DraftPrefix = ".wherefore-"

// A draft's name gives its writer's machine and process, and the time at which it began.
var draftName = regexp.MustCompile(`^\.wherefore-([0-9a-f]{16})-(\d{1,9})-(\d{1,12})-[A-Z2-7]{26}$`)

const (
	// No one can ask another machine whether a process lives. So a writer renews a file in its draft at each pulse, and a
	// draft that has been silent for much longer has no writer.
	pulseName = "alive"
	pulse     = time.Hour
	silence   = 24 * time.Hour

	// tidying bounds the wait for a draft to be removed, which goes on after an interrupt.
	tidying = 5 * time.Second
	// finishing bounds the wait for the last step after an interrupt.
	finishing = time.Minute
)

// machine is the same for processes that number processes alike. It differs between containers, and after a reboot.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname() // each system has some of the three
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, host, boot, space)))
})

// inUse has the names of this process's drafts.
var inUse sync.Map

// Draft makes a hidden folder within another, from which it first clears the drafts that have no writer. The caller moves
// what it has finished out of the draft, and calls discard in any case.
func Draft(ctx context.Context, d Disk, folder string) (path string, discard func(), err error) {
	view := d.View(ctx)
	entries, _ := view.ReadDir(folder, 0) // the write stands or falls without this
	for _, e := range entries {
		if e.IsDir() && abandoned(view, folder, e.Name()) {
			_ = d.RemoveAll(ctx, Join(folder, e.Name())) // it may be another user's
		}
	}

	name := fmt.Sprintf("%s%s-%d-%d-%.26s", DraftPrefix, machine(), os.Getpid(), time.Now().Unix(), rand.Text())
	path = Join(folder, name)
	inUse.Store(name, true)
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	var pulsing sync.WaitGroup
	pulsing.Go(func() {
		for {
			select {
			case <-time.After(pulse):
				_ = d.WriteFile(working, Join(path, pulseName), nil) // the next may get through
			case <-working.Done():
				return
			}
		}
	})
	discard = func() {
		stop()
		pulsing.Wait()
		lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidying)
		defer cancel()
		_ = d.RemoveAll(lasting, path) // or else the next write clears it
		inUse.Delete(name)
	}
	if err := d.Mkdir(ctx, path); err != nil {
		discard()
		return "", nil, err
	}
	return path, discard, nil
}

// abandoned reports whether a name in a folder is that of a draft whose writer has gone.
func abandoned(view View, folder, name string) bool {
	m := draftName.FindStringSubmatch(name)
	if m == nil {
		return false
	}
	pid, _ := strconv.Atoi(m[2]) // the pattern allows only digits
	began, _ := strconv.ParseInt(m[3], 10, 64)
	switch {
	case m[1] != machine():
		if info, err := view.Stat(Join(Join(folder, name), pulseName)); err == nil {
			began = max(began, info.ModTime().Unix())
		} else if !errors.Is(err, os.ErrNotExist) {
			return false
		}
		return time.Since(time.Unix(began, 0)) > silence
	case pid == os.Getpid():
		_, used := inUse.Load(name)
		return !used
	default:
		writer, err := os.FindProcess(pid)
		if err != nil {
			return false
		}
		defer writer.Release() //nolint:errcheck // it was only asked about
		return errors.Is(writer.Signal(syscall.Signal(0)), os.ErrProcessDone)
	}
}

// Finish runs the step that puts finished work in its place, unless ctx has ended. After an interrupt it goes on waiting for
// the step, so that an error means that the old content is still there, or else says that no one can tell.
func Finish(ctx context.Context, step func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(finishing, cancel) })()
	err := step(lasting)
	if err != nil && lasting.Err() != nil {
		return fmt.Errorf("interrupted during the last renaming, which may yet take effect: %w", ctx.Err())
	}
	return err
}
