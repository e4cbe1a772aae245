package jupyter

// This file shows notes: displays, such as progress, that leave nothing in the saved notebook.
//
// The protocol cannot remove one output, and a display that is updated to nothing is still saved. So a cell that has
// shown a note ends by clearing all its outputs and publishing the others again.

import "github.com/google/uuid"

// A cell whose output passes one of these shows no more notes, since Jupyter's server drops a larger burst.
const (
	maxReplayEntries   = 500
	maxReplayStreamed  = 1 << 20
	maxReplayDisplayed = 16 << 20
)

// notes is what a cell must remember to take its notes back.
type notes struct {
	open  bool   // notes may be shown
	dirty bool   // the client has one, which may be empty
	id    string // of the note that is visible
	last  bool   // nothing has been published below that one

	journal
}

// journal is what the client would have if there had been no notes.
type journal struct {
	entries             []entry
	streamed, displayed int
}

// record adds an entry to the journal, unless that would then be too large to publish again.
func (n *notes) record(e entry) bool {
	if !n.open {
		return true
	}
	n.last = false
	n.streamed += len(e.text)
	n.displayed += e.display.size() - messageCost
	if len(n.entries) >= maxReplayEntries || n.streamed > maxReplayStreamed || n.displayed > maxReplayDisplayed {
		return false
	}
	if last := len(n.entries) - 1; last >= 0 && e.stream != "" && n.entries[last].stream == e.stream {
		n.entries[last].text += e.text
		return true
	}
	n.update(e.display) // to clients, a display is also an update of those with its ID
	n.entries = append(n.entries, e)
	return true
}

func (j *journal) update(d Display) {
	for i, e := range j.entries {
		if d.ID != "" && e.display.ID == d.ID {
			j.entries[i].display = d
		}
	}
}

// ShowNote shows a note below the cell's other outputs, in place of any earlier one.
func (o *Output) ShowNote(data map[string]string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := &o.notes
	switch {
	case !n.open:
	case n.id != "" && n.last:
		o.publish("update_display_data", Display{Data: data, ID: n.id}.named())
	default:
		o.hideNote()
		n.id, n.last, n.dirty = uuid.NewString(), true, true
		o.publish("display_data", Display{Data: data, ID: n.id}.named())
	}
}

// HideNote empties the visible note, if there is one. It leaves empty text, since not every client can show a display
// that has no type.
func (o *Output) HideNote() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.hideNote()
}

func (o *Output) hideNote() {
	if o.notes.id != "" {
		o.publish("update_display_data", Display{Data: map[string]string{"text/plain": ""}, ID: o.notes.id}.named())
		o.notes.id = ""
	}
}

// endNotes leaves the client as if no note had been shown, and allows no more.
func (o *Output) endNotes() {
	n := o.notes
	o.notes = notes{}
	if !n.dirty {
		return
	}
	o.publish("clear_output", object{"wait": len(n.entries) > 0})
	for _, e := range n.entries {
		o.publishEntry(e)
	}
}
