// Package diff marks the words in which two pieces of code differ.
package diff

import (
	"regexp"
	"strings"
)

// Run is a stretch of one side, which the other side has or lacks.
type Run struct {
	Text    string
	Changed bool
}

var token = regexp.MustCompile(`'[^'\n]*'|[\pL\pN_]+(?:\.\d+)?|[<>=!]+|(?s:.)`)

// Words splits both texts into runs, by the longest sequence of tokens that they share.
func Words(before, after string) (was, is []Run) {
	a, b := token.FindAllString(before, -1), token.FindAllString(after, -1)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	head, tail := strings.Join(a[:start], ""), strings.Join(a[len(a)-end:], "")
	was, is = between(a[start:len(a)-end], b[start:len(b)-end], extend(nil, head, false), extend(nil, head, false))
	return extend(was, tail, false), extend(is, tail, false)
}

// mostPairs bounds the work of one comparison. Past it, whole lines are compared, and past that nothing is.
const mostPairs = 250_000

// between adds two lists of tokens to the runs of their sides.
func between(a, b []string, was, is []Run) ([]Run, []Run) {
	if len(a)*len(b) > mostPairs {
		before, after := strings.Join(a, ""), strings.Join(b, "")
		if a, b = strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n"); len(a)*len(b) > mostPairs {
			return extend(was, before, true), extend(is, after, true)
		}
	}
	shared := make([][]int, len(a)+1) // by a[i:] and b[j:]
	shared[len(a)] = make([]int, len(b)+1)
	for i := len(a) - 1; i >= 0; i-- {
		shared[i] = make([]int, len(b)+1)
		for j := len(b) - 1; j >= 0; j-- {
			if shared[i][j] = max(shared[i+1][j], shared[i][j+1]); a[i] == b[j] {
				shared[i][j] = shared[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			was, is = extend(was, a[i], false), extend(is, b[j], false)
			i, j = i+1, j+1
		case j == len(b) || i < len(a) && shared[i+1][j] >= shared[i][j+1]:
			was, i = extend(was, a[i], true), i+1
		default:
			is, j = extend(is, b[j], true), j+1
		}
	}
	return was, is
}

// extend adds a token. A space between two changes becomes part of one.
func extend(runs []Run, text string, changed bool) []Run {
	last := len(runs) - 1
	switch {
	case text == "":
	case last >= 0 && runs[last].Changed == changed:
		runs[last].Text += text
	case last > 0 && changed && strings.TrimSpace(runs[last].Text) == "":
		runs[last-1].Text += runs[last].Text + text
		runs = runs[:last]
	default:
		runs = append(runs, Run{text, changed})
	}
	return runs
}
