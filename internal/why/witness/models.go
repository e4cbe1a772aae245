package witness

// This file spells a repair of dbt models, whose text lies in files.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
)

// OnlyModels reports whether a repair changes the text of some models, and no other call.
func OnlyModels(original, repaired *lazy.Frame) bool {
	var alike func(a, b *lazy.Frame) bool
	done := map[[2]*lazy.Frame]bool{}
	alike = func(a, b *lazy.Frame) bool {
		x, y := a.Call(), b.Call()
		if a == b || done[[2]*lazy.Frame{a, b}] || x.Model != nil && y.Model != nil && x.Model.Name == y.Model.Name {
			return true
		}
		done[[2]*lazy.Frame{a, b}] = true
		return x.Name == y.Name && slices.Equal(x.Texts, y.Texts) && slices.EqualFunc(x.Inputs, y.Inputs, alike)
	}
	return original != nil && alike(original, repaired) && len(repaired.Patches()) > 0
}

// files gives the files that a repair changes, before and after. Each has its path in a comment above it, unless it is the only one.
func files(patches []lazy.Patch) (before, after string) {
	if len(patches) == 1 && patches[0].Refusal == nil {
		return patches[0].Before, patches[0].After
	}
	for _, p := range patches {
		heading := "-- " + p.Position.File + "\n"
		if p.Refusal != nil {
			heading = fmt.Sprintf("-- %s as compiled, since %s\n", p.Position.File, p.Refusal)
		}
		before, after = before+heading+strings.TrimSpace(p.Before)+"\n\n", after+heading+strings.TrimSpace(p.After)+"\n\n"
	}
	return strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
}

// Diff gives a repair as a unified diff. For models it is a patch of their files, after any remarks in lines that git passes over.
// A repair is patched as a whole or not at all, so if one of its changes cannot be made in a file, they are all remarks.
func Diff(original, repaired *lazy.Frame) string {
	patches := repaired.Patches()
	if len(patches) == 0 {
		before, after := Texts(original, repaired)
		return unified("query", "repaired", before, after)
	}
	var remarks, diff string
	whole := !slices.ContainsFunc(patches, func(p lazy.Patch) bool { return p.Refusal != nil })
	if !OnlyModels(original, repaired) {
		remarks = "The repair may also change the query that reads the models; its Source has all of it.\n"
	}
	for _, p := range patches {
		switch {
		case p.Refusal != nil:
			remarks += fmt.Sprintf("%s has no patch: %s. Its compiled SQL changes so:\n%s", p.Position, p.Refusal, changedLines(p))
		case !whole:
			remarks += fmt.Sprintf("%s changes so:\n%s", p.Position, changedLines(p))
		default:
			for _, remark := range p.Remarks {
				remarks += remark + "\n"
			}
			before, after := gitName("a/"+p.Path), gitName("b/"+p.Path)
			diff += "diff --git " + before + " " + after + "\n" + udiff.Unified(before, after, p.Before, p.After)
		}
	}
	var b strings.Builder
	for line := range strings.Lines(remarks) {
		b.WriteString("# " + line)
	}
	return b.String() + diff
}

func unified(from, to, before, after string) string {
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = before+"\n", after+"\n"
	}
	return udiff.Unified(from, to, before, after)
}

// changedLines lists the lines that a patch takes out and those that it puts in.
func changedLines(p lazy.Patch) string {
	var b strings.Builder
	for _, line := range strings.Split(unified("a", "b", p.Before, p.After), "\n")[2:] {
		if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
			b.WriteString(strings.TrimSuffix(line, "\r") + "\n")
		}
	}
	return b.String()
}

// gitName puts a path between quotes if it has a character that would end it.
func gitName(path string) string {
	if !strings.ContainsAny(path, " \t\r\n\"\\") {
		return path
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\r", `\r`, "\n", `\n`).Replace(path) + `"`
}
