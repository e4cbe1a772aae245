package machine

// This file holds the stand-ins for compiled functions.

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"
)

// replacement returns a stand-in for a function that would block past an interrupt, end the process, or miss a Box.
func (m *Machine) replacement(name string) any {
	fatal := func(logger *log.Logger, text string) {
		logger.Print(text)
		m.halt(Exited, "log.Fatal: "+strings.TrimSpace(text))
	}
	switch name {
	case "time.Sleep":
		return m.sleep
	case "fmt.Scan":
		return func(targets ...any) (int, error) { return fmt.Fscan(m.stdin.or(os.Stdin), targets...) }
	case "fmt.Scanln":
		return func(targets ...any) (int, error) { return fmt.Fscanln(m.stdin.or(os.Stdin), targets...) }
	case "fmt.Scanf":
		return func(format string, targets ...any) (int, error) {
			return fmt.Fscanf(m.stdin.or(os.Stdin), format, targets...)
		}
	case "os.File.Read":
		return func(f *os.File, p []byte) (int, error) { return m.stdin.or(f).Read(p) }
	case "errors.Is":
		return errorsIs
	case "errors.Unwrap":
		return errorsUnwrap
	case "errors.As":
		return m.errorsAs
	case "sync/atomic.Value.Store":
		return atomicStore
	case "sync/atomic.Value.Swap":
		return atomicSwap
	case "sync/atomic.Value.CompareAndSwap":
		return atomicCompareAndSwap
	case "os.Exit":
		return func(code int) { m.halt(Exited, fmt.Sprintf("os.Exit(%d)", code)) }
	case "log.Fatal":
		return func(args ...any) { fatal(log.Default(), fmt.Sprint(args...)) }
	case "log.Fatalln":
		return func(args ...any) { fatal(log.Default(), fmt.Sprintln(args...)) }
	case "log.Fatalf":
		return func(format string, args ...any) { fatal(log.Default(), fmt.Sprintf(format, args...)) }
	case "log.Logger.Fatal":
		return func(l *log.Logger, args ...any) { fatal(l, fmt.Sprint(args...)) }
	case "log.Logger.Fatalln":
		return func(l *log.Logger, args ...any) { fatal(l, fmt.Sprintln(args...)) }
	case "log.Logger.Fatalf":
		return func(l *log.Logger, format string, args ...any) { fatal(l, fmt.Sprintf(format, args...)) }
	case "sync.Mutex.Unlock":
		return func(mu *sync.Mutex) { m.unlock(mu) }
	case "sync.RWMutex.Unlock":
		return func(mu *sync.RWMutex) { m.unlock(mu) }
	case "sync.RWMutex.RUnlock":
		return func(mu *sync.RWMutex) { m.unlock(mu.RLocker()) }
	case "sync.rlocker.Unlock":
		return m.unlock
	case "sync.Cond.Wait":
		return func(c *sync.Cond) {
			m.requireHeld(c.L)
			c.Wait()
		}
	case "sync.WaitGroup.Go":
		return func(wg *sync.WaitGroup, f func()) {
			wg.Add(1)
			m.Go(func() {
				m.guarded(f)()
				m.guarded(wg.Done)()
			})
		}
	case "time.AfterFunc":
		return func(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, m.guarded(f)) }
	case "context.AfterFunc":
		return func(ctx context.Context, f func()) func() bool { return context.AfterFunc(ctx, m.guarded(f)) }
	case "runtime.SetFinalizer":
		return func(_, _ any) { panic(unsupported("cells cannot set finalizers")) }
	}
	return nil
}

// guarded returns a function that may be the first of a goroutine, even if f is nil or compiled.
func (m *Machine) guarded(f func()) func() {
	return func() {
		e := m.epoch.Load()
		if p := try(f); p != nil {
			m.goroutineFailed(e, p)
		}
	}
}

func (m *Machine) sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-m.epoch.Load().done:
		panic(&Panic{Kind: stopped})
	}
}
