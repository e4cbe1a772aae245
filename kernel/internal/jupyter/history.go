package jupyter

// This file remembers the latest cells. Nothing is kept between runs of the kernel, so there is one session.

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	historySession   = 1
	maxHistory       = 1000    // cells
	maxHistoryResult = 1 << 10 // characters of a cell's value
)

type history []pastCell

type pastCell struct {
	count        int
	code, result string
}

func (h *history) add(c Cell, result string) {
	if len(*h) == maxHistory {
		*h = slices.Delete(*h, 0, 1)
	}
	*h = append(*h, pastCell{c.Count, c.Code, fmt.Sprintf("%.*s", maxHistoryResult, result)})
}

func (h history) answer(r *request) object {
	var asked struct {
		Access  string `json:"hist_access_type"`
		Output  bool   `json:"output"`
		Session int    `json:"session"`
		Start   int    `json:"start"`
		Stop    int    `json:"stop"`
		N       *int   `json:"n"`
		Pattern string `json:"pattern"`
		Unique  bool   `json:"unique"`
	}
	asked.Pattern = "*"
	if err := json.Unmarshal(r.content, &asked); err != nil {
		return malformed(r, err).content()
	}
	var wanted func(pastCell) bool
	switch asked.Access {
	case "tail":
		wanted = func(pastCell) bool { return true }
	case "range":
		asked.N = nil
		current := asked.Session == 0 || asked.Session == historySession
		wanted = func(c pastCell) bool {
			return current && c.count >= asked.Start && (asked.Stop == 0 || c.count < asked.Stop)
		}
	case "search":
		glob, err := regexp.Compile(`(?s)^` + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(asked.Pattern)) + `$`)
		if err != nil {
			return malformed(r, err).content()
		}
		seen := map[string]bool{}
		wanted = func(c pastCell) bool {
			repeated := asked.Unique && seen[c.code]
			seen[c.code] = true
			return !repeated && glob.MatchString(c.code)
		}
	default:
		return malformed(r, fmt.Errorf("hist_access_type is %q; use tail, range or search", asked.Access)).content()
	}

	found := []any{}
	for _, c := range slices.Backward(h) {
		if (asked.N == nil || len(found) < *asked.N) && wanted(c) {
			found = append(found, c.tuple(asked.Output))
		}
	}
	slices.Reverse(found)
	return object{"status": "ok", "history": found}
}

func (c pastCell) tuple(withOutput bool) []any {
	switch {
	case !withOutput:
		return []any{historySession, c.count, c.code}
	case c.result == "":
		return []any{historySession, c.count, []any{c.code, nil}}
	}
	return []any{historySession, c.count, []any{c.code, c.result}}
}
