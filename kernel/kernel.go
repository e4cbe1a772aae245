package kernel

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/kernel/internal/capture"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

// closeWait bounds the wait for the engine at shutdown, which an abandoned query could otherwise hold up.
const closeWait = 2 * time.Second

// Serve serves a Jupyter connection file until a client shuts the kernel down, or ctx ends. It takes over the
// process's standard output and its interrupt signal.
func Serve(ctx context.Context, connectionFile string) error {
	logger := log.New(os.Stderr, "wherefore: ", 0)
	db, err := openSession()
	if err != nil {
		return err
	}
	defer closeEngine(db, logger)
	connection, err := jupyter.ReadConnection(connectionFile)
	if err != nil {
		return err
	}

	limitMemory()
	n := &notebook{db: db}
	if err := n.reset(); err != nil {
		return err
	}
	defer n.close()
	if n.streams, err = capture.Start(n.stream); err != nil {
		return err
	}
	defer n.streams.Stop()
	sink.Set(n)
	defer sink.Set(nil)

	// An interrupt that comes as soon as the sockets exist must not end the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	server, err := jupyter.Listen(connection, jupyter.Kernel{
		Info: info(), Execute: n.execute, Evaluate: n.evaluate,
		Complete: n.complete, Inspect: n.inspect, IsComplete: n.isComplete,
		Ending: func() { n.review(true) },
	}, logger)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	go watchProcess(ctx, interrupts, server.Interrupt, stop)
	server.Serve(ctx)
	return nil
}

// watchProcess passes interrupts on, and stops a kernel that outlives the Jupyter that started it.
func watchProcess(ctx context.Context, interrupts <-chan os.Signal, interrupt, stop func()) {
	parent, hasParent := os.Getppid(), os.Getenv("JPY_PARENT_PID") != ""
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-interrupts:
			interrupt()
		case <-tick:
			if hasParent && os.Getppid() != parent {
				stop()
			}
		}
	}
}

func closeEngine(db *engine.Session, logger *log.Logger) {
	closed := make(chan error, 1)
	go func() { closed <- db.Close() }()
	var err error
	select {
	case err = <-closed:
	case <-time.After(closeWait):
		err = errors.New("a query is still running")
	}
	if err != nil {
		logger.Printf("closing the engine: %v", err)
	}
}

func info() map[string]any {
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	return map[string]any{
		"implementation":         "wherefore",
		"implementation_version": version,
		"banner":                 "Wherefore: why is this answer missing, and what if the data were different?",
		"help_links":             []any{},
		"language_info": map[string]any{
			"name":            "go",
			"version":         strings.TrimPrefix(runtime.Version(), "go"),
			"mimetype":        "text/x-go",
			"file_extension":  ".go",
			"pygments_lexer":  "go",
			"codemirror_mode": "go",
		},
	}
}
