package sqlaudit

// This file has the report, and prints it.

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Report is what an audit of some files found. Its JSON is what --format json prints, so those names must stay.
type Report struct {
	Findings []Finding `json:"findings"`
	Accepted []Finding `json:"accepted"`
	Errors   []Remark  `json:"errors"`
	Notes    []Remark  `json:"notes"`
	Queries  int       `json:"queries"` // that were audited

	ofModels bool
}

// Place is a place in a file. What is not known of it is zero.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Remark is a message with its place.
type Remark struct {
	Place
	Message string `json:"message"`
}

// Finding is a why.Finding in a file.
type Finding struct {
	Remark
	Kind    string   `json:"kind"`
	Repairs []Repair `json:"repairs"`
}

// Repair is some edits after which a finding is gone, and the numbers of rows that they add and remove.
type Repair struct {
	Changes []Change `json:"changes"`
	Added   int64    `json:"added"`
	Removed int64    `json:"removed"`
	Diff    string   `json:"diff,omitempty"` // of a model's file, for git apply
}

// Change is one edit.
type Change struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func newReport() *Report {
	return &Report{Findings: []Finding{}, Accepted: []Finding{}, Errors: []Remark{}, Notes: []Remark{}}
}

// newFinding places a finding at its operator, or failing that at the start of its query.
func newFinding(at Place, f why.Finding) Finding {
	if f.Operator.SQLLine > 0 {
		at.Line, at.Column = f.Operator.SQLLine, f.Operator.SQLColumn
	}
	found := Finding{Remark: Remark{at, f.Message}, Kind: f.Kind, Repairs: []Repair{}}
	for _, r := range f.Repairs {
		repair := Repair{Added: r.Added.Min, Removed: r.Removed.Min}
		if f.Operator.Position.Model != "" {
			repair.Diff = r.Diff()
		}
		for _, c := range r.Changes {
			repair.Changes = append(repair.Changes, Change{c.Before, c.After})
		}
		found.Repairs = append(found.Repairs, repair)
	}
	return found
}

func (r *Report) fail(at Place, err error) {
	r.Errors = append(r.Errors, Remark{at, wording.ForFlags(err.Error())})
}

func (r *Report) note(at Place, text string) {
	if !slices.Contains(r.Notes, Remark{at, text}) {
		r.Notes = append(r.Notes, Remark{at, text})
	}
}

// WriteJSON prints the whole report as one object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteFindings prints a line for each finding that was not accepted.
func (r *Report) WriteFindings(w io.Writer) error {
	for _, f := range r.Findings {
		if _, err := fmt.Fprintln(w, f.line(f.Kind)); err != nil {
			return err
		}
	}
	return nil
}

// WriteRemarks prints the notes and the errors, and then a line that sums up.
func (r *Report) WriteRemarks(w io.Writer) {
	for _, note := range r.Notes {
		fmt.Fprintln(w, note.line("note"))
	}
	for _, failure := range r.Errors {
		fmt.Fprintln(w, failure.line("error"))
	}
	queries := wording.Grouped(int64(r.Queries)) + " queries"
	if r.ofModels {
		queries = wording.Counted(r.Queries, "model")
	} else if r.Queries == 1 {
		queries = "1 query"
	}
	summary := "Audited " + queries + ": " + wording.Counted(len(r.Findings), "finding")
	if len(r.Accepted) > 0 {
		summary += fmt.Sprintf(", %d accepted", len(r.Accepted))
	}
	if len(r.Errors) > 0 {
		summary += ", " + wording.Counted(len(r.Errors), "error")
	}
	if summary += "."; len(r.Findings) > 0 {
		summary += fmt.Sprintf(" To accept a finding that is meant, end its line with a comment such as `%s %s`.", AcceptComment, r.Findings[0].Kind)
	}
	fmt.Fprintln(w, summary)
}

// line gives file:line:column: label: message. It spells out the characters that would break the line or steer a terminal.
func (r Remark) line(label string) string {
	place := r.File
	switch {
	case r.File == "":
		place = "wherefore"
	case r.Line > 0 && r.Column == 0:
		place += fmt.Sprintf(":%d", r.Line)
	case r.Line > 0:
		place += fmt.Sprintf(":%d:%d", r.Line, r.Column)
	}
	var b strings.Builder
	for _, c := range place + ": " + label + ": " + r.Message {
		if unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}
