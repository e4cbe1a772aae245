package regression

// This file reads a notebook's cells and outputs.

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type notebook struct {
	Format   int `json:"nbformat"`
	Metadata struct{ Kernelspec struct{ Name string } }
	Cells    []cell
}

type cell struct {
	Count    int `json:"execution_count"`
	Metadata struct{ Tags []string }
	Source   text
	Outputs  []output
}

type output struct {
	Type      string          `json:"output_type"` // stream, execute_result, display_data or error
	Stream    string          `json:"name"`        // stdout or stderr
	Text      text            `json:"text"`
	Data      map[string]text `json:"data"` // by MIME type
	ErrorName string          `json:"ename"`
	Error     string          `json:"evalue"`
	Traceback []string        `json:"traceback"`
}

// text is a string, which a notebook may store as a list of lines. Any other JSON is held in a canonical spelling.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = text(strings.Join(lines, ""))
		return nil
	}
	if json.Unmarshal(data, (*string)(t)) == nil {
		return nil
	}
	var value any
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	canonical, err := json.MarshalIndent(value, "", " ")
	*t = text(canonical)
	return err
}

// parse reads a notebook. It joins neighbouring pieces of a stream, since where they are cut depends on timing.
func parse(content []byte) (n notebook, err error) {
	if err := json.Unmarshal(content, &n); err != nil {
		return n, fmt.Errorf("not a notebook: %w", err)
	}
	if n.Format != 4 {
		return n, errors.New("not a notebook of format 4; `jupyter nbconvert --to notebook` converts older ones")
	}
	for i, c := range n.Cells {
		var joined []output
		for _, o := range c.Outputs {
			if last := len(joined) - 1; last >= 0 && o.Type == "stream" && joined[last].Stream == o.Stream {
				joined[last].Text += o.Text
			} else {
				joined = append(joined, o)
			}
		}
		n.Cells[i].Outputs = joined
	}
	return n, nil
}
