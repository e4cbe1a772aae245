package kernel

// This file sets how much memory cells may hold.

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory gives Go's heap a third of the container's or the machine's memory, unless GOMEMLIMIT says otherwise. A
// slice that grows is there twice for a moment, and the engine needs room too.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	total, err := memlimit.FromSystem()
	if container, unlimited := memlimit.FromCgroup(); unlimited == nil && (err != nil || container < total) {
		total, err = container, nil
	}
	if err == nil {
		debug.SetMemoryLimit(int64(total / 3))
	}
}
