package site

// InCommand reports whether a position is in a command of a cell, such as %%sql. Unlike that of a call in Go, it has no column.
func InCommand(p Position) bool { return p.File == "" && p.Line > 0 && p.Column == 0 }
