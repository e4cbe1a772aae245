package measure

import (
	"fmt"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// TPCH returns the folder of the TPC-H data at a scale factor.
func (s Setup) TPCH(scale float64) string { return filepath.Join(s.Dir, fmt.Sprint("tpch-", scale)) }

// EnsureTPCH fills that folder, unless it exists.
func (s Setup) EnsureTPCH(scale float64) error { return tpch.Ensure(s.TPCH(scale), scale) }
