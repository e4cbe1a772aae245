package saved

// This file has the named scenarios of a manifest.

import (
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

type named struct {
	Name  string `json:"name"`
	Steps []step `json:"assignments"`
}

type step struct {
	Caption  string    `json:"caption"`
	Settings []setting `json:"settings"`
}

// setting gives a run of factors one value, or one each.
type setting struct {
	First  int64     `json:"first"`
	Count  int64     `json:"count"`
	Value  float64   `json:"value"`
	Values []float64 `json:"values,omitempty"`
}

func encodeNamed(all []provenance.Named) []named {
	return lists.Map(all, func(n provenance.Named) named {
		return named{n.Name, lists.Map(n.Steps, func(s provenance.Step) step {
			return step{s.Caption, lists.Map(s.Settings, func(s provenance.Setting) setting { return setting{s.First, s.Count, s.Value, s.Values} })}
		})}
	})
}

func restoreNamed(p *provenance.Provenance, saved []named) error {
	valid := true
	all := lists.Map(saved, func(n named) provenance.Named {
		return provenance.Named{Name: n.Name, Steps: lists.Map(n.Steps, func(s step) provenance.Step {
			return provenance.Step{Caption: s.Caption, Settings: lists.Map(s.Settings, func(s setting) provenance.Setting {
				restored := provenance.Setting{First: s.First, Count: s.Count, Value: s.Value, Values: s.Values}
				valid = valid && p.Model().Allows(restored)
				return restored
			})}
		})}
	})
	if !valid || p.Book().Put(all...) != nil {
		return damaged("%s has a bad scenario", manifestName)
	}
	return nil
}
