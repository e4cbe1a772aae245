package planner

import "github.com/wherefore-kernel/wherefore/internal/types"

// TypeNamed returns the type that SQL knows by a name. Its error is a phrase to follow whatever has the name.
func TypeNamed(name string) (*types.Type, error) { return typeNamed(name) }
