// Package reports lets package why make the reports of package whynot, which exports no way to do so.
package reports

import "github.com/wherefore-kernel/wherefore/internal/why/search"

// New returns the *whynot.Report of a result. Package whynot sets it.
var New func(search.Result) any
