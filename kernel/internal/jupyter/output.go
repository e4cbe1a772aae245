package jupyter

// This file publishes what a cell prints and shows.

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
)

const (
	// The most that one cell may print, and display, in bytes. Beyond these a browser stops responding.
	maxStreamed  = 4 << 20
	maxDisplayed = 64 << 20
	// messageCost is counted for each display, however small its value.
	messageCost = 1 << 10
)

// Display is a value to show.
type Display struct {
	Data map[string]string // by MIME type: JSON text for the JSON types, and base64 for the binary ones
	ID   string            // names it for Update
}

func (d Display) size() int {
	size := messageCost
	for _, text := range d.Data {
		size += len(text)
	}
	return size
}

func (d Display) content() object {
	data := object{}
	for mime, text := range d.Data {
		data[mime] = text
		if (mime == "application/json" || strings.HasSuffix(mime, "+json")) && json.Valid([]byte(text)) {
			data[mime] = json.RawMessage(text)
		}
	}
	return object{"data": data, "metadata": object{}}
}

// named is the content of a display_data or an update of one.
func (d Display) named() object {
	content := d.content()
	content["transient"] = object{}
	if d.ID != "" {
		content["transient"] = object{"display_id": d.ID}
	}
	return content
}

func orEmpty(o object) object {
	if o == nil {
		return object{}
	}
	return o
}

// Output publishes what answers one request. It is safe for concurrent use.
type Output struct {
	server *Server
	parent *request
	count  int
	silent bool
	// inputEnds is closed when the cell ends. It is nil if the client takes no input requests.
	inputEnds chan struct{}

	mu                  sync.Mutex
	streamed, displayed int
	result              string // the plain text of the cell's value
	notes               notes
	pages               []any // payloads of the reply
}

// Stream publishes text on "stdout" or "stderr".
func (o *Output) Stream(name, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.admit(&o.streamed, len(text), maxStreamed, "printed") {
		o.add(entry{stream: name, text: text})
	}
}

// Display publishes a value.
func (o *Output) Display(d Display) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.admit(&o.displayed, d.size(), maxDisplayed, "displayed") {
		o.add(entry{display: d})
	}
}

// Update replaces the displays that have the same ID.
func (o *Output) Update(d Display) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if d.ID != "" && o.admit(&o.displayed, d.size(), maxDisplayed, "displayed") {
		o.notes.update(d)
		o.publish("update_display_data", d.named())
	}
}

// Result publishes the value of the cell. No note is shown after it.
func (o *Output) Result(d Display) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endNotes()
	if !o.admit(&o.displayed, d.size(), maxDisplayed, "displayed") {
		return
	}
	content := d.content()
	if d.ID != "" {
		content = d.named()
	}
	content["execution_count"], o.result = o.count, d.Data["text/plain"]
	o.publish("execute_result", content)
}

// Page sends text to the client's pager, which is not saved with the notebook. It works only while the cell runs.
func (o *Output) Page(data map[string]string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pages = append(o.pages, object{"source": "page", "data": data, "start": 0})
}

// admit counts output against a limit, and says so once when it begins to drop it.
func (o *Output) admit(used *int, size, limit int, verb string) bool {
	if *used > limit {
		return false
	}
	if *used += size; *used > limit {
		o.add(entry{stream: "stderr", text: fmt.Sprintf("\nThis cell has %s more than %d MiB. The rest is not shown.\n", verb, limit>>20)})
	}
	return *used <= limit
}

// entry is text on a stream, or else a display.
type entry struct {
	stream, text string
	display      Display
}

func (o *Output) add(e entry) {
	if !o.notes.record(e) {
		o.endNotes()
	}
	o.publishEntry(e)
}

func (o *Output) publishEntry(e entry) {
	if e.stream != "" {
		o.publish("stream", object{"name": e.stream, "text": e.text})
	} else {
		o.publish("display_data", e.display.named())
	}
}

func (o *Output) publish(kind string, content object) {
	if !o.silent {
		o.server.publish(o.parent, kind, content)
	}
}
