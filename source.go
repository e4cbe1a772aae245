// Package wherefore holds the module's own source, from which `wherefore build` makes a kernel with more packages. The
// library starts at package engine. There is one file.
package wherefore

import "embed"

// Source is all that the command is built from.
//
//go:embed go.mod go.sum source.go cluster cmd display engine internal kernel
var Source embed.FS
