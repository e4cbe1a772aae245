package kernel

// This file opens the session that cells know as db.

import (
	"fmt"
	"os"

	"github.com/wherefore-kernel/wherefore/engine"
)

func openSession() (*engine.Session, error) {
	if remote := os.Getenv("WHEREFORE_REMOTE"); remote != "" {
		return nil, fmt.Errorf("WHEREFORE_REMOTE is %q, but this build cannot connect to a cluster; unset it to use the "+
			"embedded engine", remote)
	}
	return engine.Open()
}
