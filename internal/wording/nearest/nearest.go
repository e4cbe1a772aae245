// Package nearest finds the name that a user probably meant.
package nearest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the names that are compared, since the distance costs the product of their lengths.
const longest = 256

// Name returns the candidate closest to name, if one is close enough to be a slip. A candidate that is a dotted path
// also matches by its end, so "city" finds "address.city". Of equally close candidates the first wins.
func Name(name string, candidates []string) (string, bool) {
	if len(name) > longest {
		return "", false
	}
	name = strings.ToLower(name)
	best, bestCost := "", 2*max(2, len(name)/3)+2
	for _, candidate := range candidates {
		if len(candidate) > longest {
			continue
		}
		// A slip costs two, and leaving out the start of a path costs one.
		for end, cut := strings.ToLower(candidate), 0; ; cut = 1 {
			d := distance(name, end)
			if cost := 2*d + cut; cost < bestCost && d < max(len(name), len(end)) {
				best, bestCost = candidate, cost
			}
			var more bool
			if _, end, more = strings.Cut(end, "."); !more {
				break
			}
		}
	}
	return best, best != ""
}

// distance counts edits, with letters out of order as one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return d
}

// Hint is the end of a message about an unknown name: the nearest candidate or, failing that, the first few.
func Hint(name string, candidates []string) string {
	if best, ok := Name(name, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	const shown = 12
	seen := map[string]bool{}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		repeated := seen[candidate]
		seen[candidate] = true
		return repeated
	})
	switch {
	case len(candidates) == 0:
		return ""
	case len(candidates) > shown:
		return fmt.Sprintf("; there are %s and %d more", strings.Join(candidates[:shown], ", "), len(candidates)-shown)
	default:
		return "; there are " + strings.Join(candidates, ", ")
	}
}
