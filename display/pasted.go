package display

// This file asks the notebook how its user writes things.

import (
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// listing is code to copy, and the same code without the repair.
type listing struct{ language, use, before, after string }

// listings gives the code of a repair. A model is mended in its file, which is no cell, so in a notebook a cell follows it.
func listings(r whynot.Repair) []listing {
	language, before, after := pasted(r)
	cell := listing{language, "to copy", before, after}
	c, repaired := witness.Of(r), (*lazy.Frame)(r.Query)
	if c == nil || repaired == nil || !witness.OnlyModels(c.Original, repaired) {
		return []listing{cell}
	}
	file := listing{language: "SQL", use: "for the project"}
	file.before, file.after = witness.Texts(c.Original, repaired)
	if _, ok := sink.Get().(witness.Notebook); !ok {
		return []listing{file}
	}
	cell.use = "to try in a cell"
	return []listing{file, cell}
}

// pasted gives a repaired query as the text of a cell, and the same text without the repair. Outside a notebook it is the
// repair's Source.
func pasted(r whynot.Repair) (language, before, after string) {
	c, repaired := witness.Of(r), (*lazy.Frame)(r.Query)
	if c == nil || c.Original == nil || repaired == nil {
		return "Go", r.Source(), r.Source()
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
