// Package ipynb reads the cells and outputs of a notebook file. There is one file.
package ipynb

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Notebook is what a run needs of a notebook, and what it leaves there.
type Notebook struct {
	Format   int `json:"nbformat"`
	Metadata struct{ Kernelspec struct{ Name string } }
	Cells    []Cell
}

// Cell is a cell of any kind. Only code has a count and outputs.
type Cell struct {
	Count    int `json:"execution_count"`
	Metadata struct{ Tags []string }
	Source   Text
	Outputs  []Output
}

// Output is one output of a cell.
type Output struct {
	Type      string          `json:"output_type"` // stream, execute_result, display_data or error
	Stream    string          `json:"name"`        // stdout or stderr
	Text      Text            `json:"text"`
	Data      map[string]Text `json:"data"` // by MIME type
	ErrorName string          `json:"ename"`
	Error     string          `json:"evalue"`
	Traceback []string        `json:"traceback"`
}

// Text is a string, which a notebook may store as a list of lines. Any other JSON is held in a canonical spelling.
type Text string

// UnmarshalJSON takes any JSON.
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = Text(strings.Join(lines, ""))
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
	*t = Text(canonical)
	return err
}

// Parse reads a notebook. It joins neighbouring pieces of a stream, since where they are cut depends on timing.
func Parse(content []byte) (n Notebook, err error) {
	if err := json.Unmarshal(content, &n); err != nil {
		return n, fmt.Errorf("not a notebook: %w", err)
	}
	if n.Format != 4 {
		return n, errors.New("not a notebook of format 4; `jupyter nbconvert --to notebook` converts older ones")
	}
	for i, c := range n.Cells {
		var joined []Output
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
