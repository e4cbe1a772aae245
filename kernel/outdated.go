package kernel

// This file follows which variables Go has made from a view. They keep their values when the view changes, as Go
// requires, so each cell that then uses one is warned.

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

// begin is called before each cell, which is warned of a variable once.
func (v *views) begin() {
	v.mu.Lock()
	defer v.mu.Unlock()
	clear(v.warned)
}

// statement is called before each top-level statement of Go, and done after it. Whatever it writes is taken to be made
// from all that it reads. What it may have left alone keeps its other sources, and all of them if the statement failed.
func (v *views) statement(flow check.Flow, count int) (done func(finished bool)) {
	sources := v.use(flow.Reads)
	return func(finished bool) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.follow()
		for _, name := range flow.Writes {
			if v.origins[name].isView() { // it still holds the view's frame
				continue
			}
			made := &origin{at: site.Position{Cell: count}, sources: maps.Clone(sources)}
			if old := v.origins[name]; old != nil && (!finished || !slices.Contains(flow.Certain, name)) {
				for source, changed := range old.sources {
					if _, read := sources[source]; !read || changed && !finished {
						made.at, made.sources[source] = old.at, changed
					}
				}
			}
			if !made.sources[name] { // `a = a.Where(...)` is meant to read the earlier a
				delete(made.sources, name)
			}
			if v.origins[name] = made; len(made.sources) == 0 {
				delete(v.origins, name)
			}
		}
	}
}

// use warns of the outdated values that some variables hold or read, and returns the sources of what is made from them.
func (v *views) use(names []string) (sources map[string]bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	sources = map[string]bool{}
	for _, used := range names {
		v.walk(used, v.origins[used], func(name string, o *origin) {
			if v.origins[used].isView() && !sources[name] {
				sources[name] = false
			}
			if o == nil {
				return
			}
			for source, changed := range o.sources {
				sources[source] = sources[source] || changed
			}
			if why := o.outdated(); why != "" && !v.warned[name] {
				v.warned[name] = true
				fmt.Fprintf(os.Stderr, "warning: %s is out of date: %s; run that cell again to update it\n", name, why)
			}
		})
	}
	return sources
}

// outdate marks all that Go has made from a name.
func (v *views) outdate(source string) {
	for name, o := range v.origins {
		for ; o != nil; o = o.earlier {
			if _, ok := o.sources[source]; ok {
				v.outdated[name] = v.outdated[name] || o.outdated() == ""
				o.sources[source] = true
			}
		}
	}
}

// outdated says why a value is out of date, or returns "".
func (o *origin) outdated() string {
	var changed []string
	for _, source := range slices.Sorted(maps.Keys(o.sources)) {
		if o.sources[source] {
			changed = append(changed, source)
		}
	}
	if changed == nil {
		return ""
	}
	return fmt.Sprintf("cell %d made it from the earlier %s", o.at.Cell, strings.Join(changed, ", "))
}

// remark returns what %who adds to the line of a variable.
func (v *views) remark(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if o := v.origins[name]; o != nil && o.outdated() != "" {
		return " (out of date: " + o.outdated() + ")"
	}
	return ""
}

// news returns the views that have been refreshed since it was last called, and the variables that have gone out of date.
func (v *views) news() (refreshed, outdated []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(v.origins)) {
		o := v.origins[name]
		if v.refreshed[name] && o.isView() {
			refreshed = append(refreshed, name)
		}
		if v.outdated[name] && (o.isView() || o.outdated() != "") {
			outdated = append(outdated, name)
		}
	}
	clear(v.refreshed)
	clear(v.outdated)
	return refreshed, outdated
}
