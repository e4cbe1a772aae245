package provenance

// This file holds the scenarios that the user has named.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Step is one assignment, resolved.
type Step struct {
	Caption  string
	Settings []Setting
}

// Settings lists those of some steps, in order.
func Settings(steps []Step) []Setting {
	return slices.Concat(lists.Map(steps, func(s Step) []Setting { return s.Settings })...)
}

// Named is a scenario with a name. It is immutable.
type Named struct {
	Name  string
	Steps []Step
	Sheet string // that it was read from, if any
}

// Book is named scenarios in the order in which they were first named. Letter case does not tell names apart. It is safe for concurrent use.
type Book struct {
	mu  sync.Mutex
	all []Named // replaced and never changed, so that it can be handed out
}

// Book returns the provenance's named scenarios.
func (p *Provenance) Book() *Book { return &p.book }

// All lists the scenarios. The caller must not change it.
func (b *Book) All() []Named {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.all
}

// Fold gives a name the form in which it is compared.
func Fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

func indexOf(all []Named, name string) int {
	name = Fold(name)
	return slices.IndexFunc(all, func(n Named) bool { return Fold(n.Name) == name })
}

const mostInBook = 1000

var errTooMany = fmt.Errorf("a provenance has at most %d named scenarios; EvalMany takes any number", mostInBook)

// Put adds all of some scenarios or none. Each replaces any of its name. Those of a sheet also replace all that came from it before.
func (b *Book) Put(scenarios ...Named) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(scenarios) > mostInBook {
		return errTooMany
	}
	all := slices.Clone(b.all)
	if len(scenarios) > 0 && scenarios[0].Sheet != "" {
		all = slices.DeleteFunc(all, func(n Named) bool { return n.Sheet == scenarios[0].Sheet && indexOf(scenarios, n.Name) < 0 })
	}
	for _, n := range scenarios {
		if n.Name = strings.TrimSpace(n.Name); n.Name == "" {
			return errors.New("a scenario's name cannot be empty")
		}
		if i := indexOf(all, n.Name); i >= 0 {
			all[i] = n
		} else if all = append(all, n); len(all) > mostInBook {
			return errTooMany
		}
	}
	b.all = all
	return nil
}

// Forget removes any scenario of a name.
func (b *Book) Forget(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := indexOf(b.all, name); i >= 0 {
		b.all = slices.Concat(b.all[:i], b.all[i+1:])
	}
}

// Find gives the scenario of a name.
func (b *Book) Find(name string) (Named, error) {
	all := b.All()
	if i := indexOf(all, name); i >= 0 {
		return all[i], nil
	}
	if len(all) == 0 {
		return Named{}, ErrNoneNamed
	}
	return Named{}, fmt.Errorf("no scenario %q%s", name, nearest.Hint(name, lists.Map(all, func(n Named) string { return n.Name })))
}

// ErrNoneNamed says that the book is empty.
var ErrNoneNamed = errors.New("the provenance has no named scenarios; Define or ReadScenarios gives it some")

// Allows reports whether a setting gives values that they can have to variables of one family.
func (m *Model) Allows(s Setting) bool {
	f := m.FamilyOf(s.First)
	if f == nil || s.Count < 1 || s.Count > f.End()-s.First || s.Values != nil && int64(len(s.Values)) != s.Count {
		return false
	}
	most := map[Kind]int{Row: 1, Choice: len(f.Domain)}[f.Kind]
	outside := func(x float64) bool { return f.Kind != Value && (x < 0 || x > float64(most) || x != float64(int(x))) }
	return !outside(s.Value) && !slices.ContainsFunc(s.Values, outside)
}

// IsWhole reports whether a setting gives one value to all of a family of several variables.
func (m *Model) IsWhole(s Setting) bool {
	return s.Values == nil && s.Count > 1 && s.Count == m.FamilyOf(s.First).Table.Count
}
