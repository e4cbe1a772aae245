package regression

// This file words the differences between two runs of a notebook.

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/wherefore-kernel/wherefore/internal/notebook/ipynb"
)

// ignoreTag marks a cell whose outputs may differ from run to run.
const ignoreTag = "ignore-output"

// The most lines that are shown of a cell's source and of its diff.
const maxSourceLines, maxDiffLines = 8, 60

// compare returns a diff for each cell whose outputs differ, and nothing if none does. It shows the plain text if that
// has changed, and otherwise the other forms.
func compare(saved, fresh ipynb.Notebook, onlyText bool) string {
	if len(saved.Cells) != len(fresh.Cells) {
		return fmt.Sprintf("The run has %d cells, and the notebook %d.\n", len(fresh.Cells), len(saved.Cells))
	}
	views := []func([]ipynb.Output) string{plain, whole}
	if onlyText {
		views = views[:1]
	}
	var b strings.Builder
	for i, got := range fresh.Cells {
		if slices.Contains(got.Metadata.Tags, ignoreTag) {
			continue
		}
		for _, view := range views {
			if diff := udiff.Unified("saved", "new", view(saved.Cells[i].Outputs), view(got.Outputs)); diff != "" {
				fmt.Fprintf(&b, "The output of cell %d differs:\n%s%s\n", got.Count,
					quote(string(got.Source), "  | ", maxSourceLines), quote(diff, "", maxDiffLines))
				break
			}
		}
	}
	return b.String()
}

// plain is what a terminal would show.
func plain(outputs []ipynb.Output) string {
	var b strings.Builder
	for _, o := range outputs {
		if shown := string(o.Text+o.Data["text/plain"]) + strings.Join(o.Traceback, "\n"); shown != "" {
			b.WriteString(strings.TrimSuffix(shown, "\n") + "\n")
		}
	}
	return b.String()
}

// whole is all that is compared, with a line for each tag of markup and a digest for each bitmap.
func whole(outputs []ipynb.Output) string {
	var b strings.Builder
	for _, o := range outputs {
		fmt.Fprintf(&b, "[%s]\n", strings.TrimSpace(o.Type+" "+o.Stream+o.ErrorName))
		if o.Data == nil {
			fmt.Fprintln(&b, strings.Join(append([]string{string(o.Text) + o.Error}, o.Traceback...), "\n"))
		}
		for _, mime := range slices.Sorted(maps.Keys(o.Data)) {
			content := string(o.Data[mime])
			switch {
			case mime == "text/html" || mime == "image/svg+xml":
				content = strings.ReplaceAll(content, "><", ">\n<")
			case strings.HasPrefix(mime, "image/"):
				content = fmt.Sprintf("SHA-256 %x", sha256.Sum256([]byte(strings.ReplaceAll(content, "\n", ""))))
			}
			fmt.Fprintf(&b, "[%s]\n%s\n", mime, content)
		}
	}
	return b.String()
}

// quote puts a margin before the first lines of a text, and counts the rest.
func quote(s, margin string, limit int) string {
	lines := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	if len(lines) > limit+1 {
		lines = append(lines[:limit], fmt.Sprintf("… and %d more lines", len(lines)-limit))
	}
	return margin + strings.Join(lines, "\n"+margin) + "\n"
}
