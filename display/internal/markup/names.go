package markup

// This file shortens names so that they can still be told apart.

import "slices"

// Name keeps the start and the end of a name that has more than n characters.
func Name(name string, n int) string { return Names([]string{name}, n)[0] }

// Names shortens each of some names to about n characters. One that would then look like another also keeps the places at which
// it parts from the names that are most like it.
func Names(names []string, n int) []string {
	// To make room for those places a name gives up some of its ends, so it must be told from all that share the rest of them.
	short, stubs, alike := make([]string, len(names)), make([]string, len(names)), map[string][]string{}
	owner, shared := map[string]string{}, map[string]bool{}
	for i, name := range names {
		short[i], stubs[i] = keeping([]rune(name), n, nil), keeping([]rune(name), n, []int{})
		alike[stubs[i]] = append(alike[stubs[i]], name)
		if other, taken := owner[short[i]]; taken && other != name {
			shared[short[i]] = true
		}
		owner[short[i]] = name
	}
	for text, group := range alike {
		slices.Sort(group)
		alike[text] = slices.Compact(group)
	}
	for i, name := range names {
		if !shared[short[i]] {
			continue
		}
		group := alike[stubs[i]]
		// Going outwards in the sorted list, each earlier parting is one more fork on the way to this name.
		at, _ := slices.BinarySearch(group, name)
		own := []rune(name)
		var forks []int
		for _, other := range group[max(0, at-64):min(len(group), at+65)] {
			if other != name {
				forks = append(forks, Shared(own, []rune(other)))
			}
		}
		short[i] = keeping(own, n, forks)
	}
	return short
}

// Shared counts the characters with which two texts both start.
func Shared(a, b []rune) (same int) {
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return same
}

// keeping gives the ends of a name and the characters around some places in it, with an ellipsis for each gap.
func keeping(name []rune, n int, places []int) string {
	if len(name) <= n {
		return Clip(string(name), n)
	}
	if places != nil {
		n = n * 2 / 3
	}
	slices.Sort(places)
	places = slices.Compact(places)
	var kept []rune
	gap := false
	for i, r := range name {
		keep := i < n/2 || i >= len(name)-(n-n/2) || slices.ContainsFunc(places, func(at int) bool { return i >= at-n/6 && i <= at+n/4 })
		if keep {
			kept = append(kept, r)
		} else if !gap {
			kept = append(kept, '…')
		}
		gap = !keep
	}
	return Clip(string(kept), 4*n)
}
