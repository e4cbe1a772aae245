// Package wasmcache keeps Graphviz's compiled code in the user's own cache. There is one file.
//
// As it is initialised, go-graphviz loads machine code from a fixed path under TMPDIR, and panics if another user has been
// there first. It has no setting for that. So this package changes TMPDIR as it is initialised, until Restore.
//
// It must import only os and strconv. Go initialises the first package, by import path, whose imports are ready. That puts
// this one before path/filepath or before reflect, and go-graphviz waits for both.
package wasmcache

import (
	"os"
	"strconv"
)

const variable = "TMPDIR"

var original, wasSet = os.LookupEnv(variable)

func init() {
	_ = os.Setenv(variable, folder()) // the name is valid, and the value comes from the environment
}

// folder returns one that only this user can enter. Failing that it returns a path that is no folder, and Graphviz is then
// compiled at each start.
func folder() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return os.DevNull
	}
	own := cache + "/wherefore/" + strconv.Itoa(os.Geteuid()) // under sudo, two users can share a home
	if os.MkdirAll(own, 0o700) != nil {
		return os.DevNull
	}
	probe, err := os.MkdirTemp(own, "")
	if err != nil || os.Remove(probe) != nil {
		return os.DevNull
	}
	return own
}

// Restore gives TMPDIR its value back. The package that imports go-graphviz calls it as it is initialised.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, original) // it was valid before
	} else {
		_ = os.Unsetenv(variable) // likewise
	}
}
