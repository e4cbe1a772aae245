package diff

// This file compares whole texts.

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Line is a line that both texts have, or with a sign one that only the first or the second has.
type Line struct {
	Number int // in the first text, from 1; 0 if that lacks it
	Sign   string
	Runs   []Run
}

// The signs of lines.
const (
	Taken = "−"
	Put   = "+"
)

// Lines gives each stretch in which two texts differ, with so many lines around it.
func Lines(before, after string, around int) (stretches [][]Line) {
	whole := func(text string) string {
		return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), " \t\n") + "\n"
	}
	before, after = whole(before), whole(after)
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), around) // the edits are those of this text
	for _, hunk := range unified.Hunks {
		var lines []Line
		var taken, put strings.Builder
		number := hunk.FromLine
		flush := func() {
			was, is := Words(taken.String(), put.String())
			for _, runs := range split(was) {
				lines, number = append(lines, Line{number, Taken, runs}), number+1
			}
			for _, runs := range split(is) {
				lines = append(lines, Line{0, Put, runs})
			}
			taken.Reset()
			put.Reset()
		}
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				taken.WriteString(line.Content)
			case udiff.Insert:
				put.WriteString(line.Content)
			default:
				flush()
				lines, number = append(lines, Line{number, "", []Run{{Text: strings.TrimSuffix(line.Content, "\n")}}}), number+1
			}
		}
		flush()
		stretches = append(stretches, lines)
	}
	return stretches
}

// split cuts runs into lines, the last of which has its end too.
func split(runs []Run) (lines [][]Run) {
	var line []Run
	for _, r := range runs {
		for part := range strings.Lines(r.Text) {
			text, ends := strings.CutSuffix(part, "\n")
			if text != "" {
				line = append(line, Run{text, r.Changed})
			}
			if ends {
				lines, line = append(lines, line), nil
			}
		}
	}
	return lines
}
