package jupyter

// This file answers questions about code that has not been run. The protocol counts positions in code points, and a
// Kernel in bytes.

import (
	"encoding/json"
	"unicode/utf8"
)

// Completion is the candidates for a range of some code.
type Completion struct {
	Start, End int
	Matches    []Match
}

// Match is one candidate.
type Match struct {
	Text      string
	Kind      string // such as "function" or "property", from which JupyterLab takes an icon
	Signature string
}

func (s *Server) answerQuery(r *request) object {
	var asked struct {
		Code   string `json:"code"`
		Cursor *int   `json:"cursor_pos"`
		Detail int    `json:"detail_level"`
	}
	if err := json.Unmarshal(r.content, &asked); err != nil {
		return malformed(r, err).content()
	}
	cursor := len(asked.Code)
	if asked.Cursor != nil {
		cursor = byteOffset(asked.Code, *asked.Cursor)
	}
	switch r.kind {
	case "complete_request":
		return s.kernel.Complete(asked.Code, cursor).content(asked.Code)
	case "inspect_request":
		found := Display{Data: s.kernel.Inspect(asked.Code, cursor, asked.Detail > 0)}
		content := found.content()
		content["status"], content["found"] = "ok", len(found.Data) > 0
		return content
	}
	status, indent := s.kernel.IsComplete(asked.Code)
	if status == "incomplete" {
		return object{"status": status, "indent": indent}
	}
	return object{"status": status}
}

// byteOffset converts a count of code points. One outside the text gives its nearer end.
func byteOffset(text string, points int) int {
	for offset := range text {
		if points--; points < 0 {
			return offset
		}
	}
	return len(text)
}

func (c Completion) content(code string) object {
	start, end := utf8.RuneCountInString(code[:c.Start]), utf8.RuneCountInString(code[:c.End])
	texts, typed := []string{}, []object{}
	for _, m := range c.Matches {
		texts = append(texts, m.Text)
		typed = append(typed, object{"start": start, "end": end, "text": m.Text, "type": m.Kind, "signature": m.Signature})
	}
	return object{
		"status": "ok", "matches": texts, "cursor_start": start, "cursor_end": end,
		"metadata": object{"_jupyter_types_experimental": typed},
	}
}
