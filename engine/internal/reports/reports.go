// Package reports lets package why make the reports of package whynot, which exports no way to do so.
package reports

import (
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/search"
)

// New returns the *whynot.Report of a result. Package whynot sets it.
var New func(search.Result) any

// Embedded opens an engine in this process, on which a search tries the small tables of a cluster.
func Embedded() (*lazy.Session, error) {
	session, err := engine.Open()
	return (*lazy.Session)(session), err
}
