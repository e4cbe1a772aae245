package syntax

// This file has the clauses of a star.

// Qualified is a column's name in EXCLUDE or RENAME, which may have its table's in front.
type Qualified struct{ Table, Column string }

// Replacement is an entry of REPLACE.
type Replacement struct {
	Key   string
	Value *Expr
}

// Renaming is an entry of RENAME.
type Renaming struct {
	Key   Qualified
	Value string
}
