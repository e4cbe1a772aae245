package display

// This file asks the notebook how its user writes things.

import (
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// pasted gives a repaired query as the text of a cell, and the same text without the repair. Outside a notebook it is the
// repair's Source.
func pasted(r whynot.Repair) (language, before, after string) {
	c, repaired := witness.Of(r), (*lazy.Frame)(r.Query)
	if c == nil || c.Original == nil || repaired == nil {
		return "Go", r.Source(), r.Source()
	}
	if witness.OnlyModels(c.Original, repaired) {
		before, after = witness.Texts(c.Original, repaired) // a model is mended in its file
		return "SQL", before, after
	}
	if notebook, ok := sink.Get().(witness.Notebook); ok {
		return notebook.Cell(c.Original, repaired)
	}
	if before, after = witness.Texts(c.Original, repaired); after != repaired.Code() {
		return "SQL", before, after
	}
	return "Go", before, after
}

// asked reports whether a command such as %diff made what is being shown. Its user has no Go value to call a method of.
func asked() bool {
	notebook, ok := sink.Get().(witness.Notebook)
	return ok && notebook.Asking()
}
