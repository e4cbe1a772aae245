package whatif

import (
	"context"
	"errors"
	"fmt"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/whatif/saved"
)

// Save stores the provenance as a folder of Parquet files with a manifest. The path must be new, an empty folder or an
// earlier save, which is replaced only on success. The folder holds keys, coefficients, and whatever rows the operators
// after evaluation read. It also keeps the named scenarios.
func (p *Provenance) Save(ctx context.Context, path string) error {
	err := p.inner().Check()
	if err == nil {
		defer progress.Step(ctx, "Saving the provenance")()
		err = saved.Save(ctx, p.inner(), path)
	}
	if err != nil {
		return fmt.Errorf("Save(%s): %w", lazy.GoString(disk.Redacted(path)), err)
	}
	return nil
}

// Load reads what Save stored, with its layout and memory budget. The result needs neither the source data nor the
// folder. An [Assignment.Where] on it can read only keys.
func Load(ctx context.Context, s *engine.Session, path string) (*Provenance, error) {
	session := (*lazy.Session)(s)
	if s == nil || session.Backend() == nil {
		return nil, errors.New("the session is not open; get one from engine.Open")
	}
	defer progress.Step(ctx, "Loading the provenance")()
	p, err := saved.Load(ctx, session, path)
	if err != nil {
		return nil, fmt.Errorf("Load(%s): %w", lazy.GoString(disk.Redacted(path)), err)
	}
	return (*Provenance)(p), nil
}
