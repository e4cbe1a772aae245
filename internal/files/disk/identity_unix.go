//go:build unix

package disk

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity tells apart two versions of a file that have one size and modification time, as after cp -p or rsync.
func identity(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Ino, stat.Ctim.Nano())
}
