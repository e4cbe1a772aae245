package provenance

// This file says how scenarios are computed, so that a slow one is no surprise.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Method says where a scenario is computed and why, and then which kept rows it goes through and why.
func (p *Provenance) Method() []string {
	notes := []string{"Scenarios are computed in Go, with no query"}
	switch {
	case p.compiled == nil:
		notes[0] = "Scenarios are computed by queries in the engine, since " + string(p.engineOnly)
	case p.compiled.finish == nil:
		notes[0] = "Scenarios are evaluated in Go and finished by a query in the engine, since " + string(p.engineOnly)
	default:
		if _, ok := p.compiled.finish.rows(Clean, p.baseline.result); !ok {
			notes[0] = "Scenarios are evaluated in Go, and finished by a query in the engine where their numbers or joins are as large as at the defaults"
		}
	}
	type reason struct{ name, why string }
	var reasons []reason
	rows := map[reason]int64{}
	for _, part := range p.model.Parts {
		if r := (reason{part.Name, part.Why}); r.why != "" {
			if rows[r] += part.Rows.Count; !slices.Contains(reasons, r) {
				reasons = append(reasons, r)
			}
		}
	}
	for _, r := range reasons {
		notes = append(notes, fmt.Sprintf("Each goes through %s kept for %s, since %s", wording.Counted(rows[r], "row"), r.name, r.why))
	}
	return notes
}
