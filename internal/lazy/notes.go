package lazy

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
)

// FileNotes lists the judgements made in reading a plan's files, each after its file's path.
func FileNotes(root plan.Node) []string {
	var notes []string
	for node := range plan.Nodes(root) {
		scan, ok := node.(*plan.Scan)
		if !ok {
			continue
		}
		if file, ok := scan.Source.(*source.File); ok {
			for _, note := range file.Notes {
				if note = scan.Origin().Text + ": " + note; !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
			}
		}
	}
	return notes
}
