package kernel

// This file opens the session that cells know as db.

import (
	"os"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
)

// openSession does not wait for a cluster. A kernel that failed to start could not tell its user why.
func openSession() (*engine.Session, error) {
	if remote := os.Getenv("WHEREFORE_REMOTE"); remote != "" {
		return cluster.Open(remote)
	}
	return engine.Open()
}
