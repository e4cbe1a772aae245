package assist

// This file completes commands and the paths of files.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
)

// completeCommand completes the end of some code, which is in a command.
func completeCommand(c command.Command, code string) Completion {
	start := max(c.Start, strings.LastIndexAny(code, " \t")+1)
	word := code[start:]
	var all []Match
	switch {
	case start == c.Start && word[0] == '%':
		for _, m := range command.Manuals {
			all = append(all, Match{m.Name, "magic", m.Usage})
		}
	case c.Name == command.Env:
		for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
			name, _, _ := strings.Cut(entry, "=")
			all = append(all, Match{Text: name, Kind: "instance"})
		}
	case c.Name == command.Attach && len(strings.Fields(code[c.Start:start])) == 2:
		path := strings.TrimLeft(word, `'"`)
		at, files := completeFile(path)
		return Completion{len(code) - len(path) + at, files}
	case c.Name == command.CD || c.Name == command.Shell && start > c.Start:
		at, files := completeFile(word)
		return Completion{start + at, slices.DeleteFunc(files, func(m Match) bool {
			return c.Name == command.CD && !strings.HasSuffix(m.Text, "/")
		})}
	}
	return Completion{start, starting(word, all)}
}

// completeFile completes the last part of a path.
func completeFile(typed string) (start int, matches []Match) {
	folder, prefix := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if prefix != "" || name[0] != '.' {
			matches = append(matches, Match{Text: name, Kind: "path"})
		}
	}
	return len(folder), starting(prefix, matches)
}
