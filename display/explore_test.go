package display_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
)

// notebook records outputs and widgets. The browser test of the notebooks has the real front end.
type notebook struct {
	sink.Notebook
	t       *testing.T
	outputs []sink.Output
	widgets map[string]*comm // by description
	review  func(ending bool) bool
}

type comm struct {
	sink.Comm
	id      string
	handler sink.Handler
	state   map[string]any // as it was opened
	sent    map[string]any
}

func (c *comm) ID() string                     { return c.id }
func (c *comm) Send(data map[string]any) error { c.sent = data; return nil }

func (n *notebook) Context() context.Context { return n.t.Context() }
func (n *notebook) Fail(err error)           { n.t.Fatal(err) }
func (n *notebook) Show(o sink.Output)       { n.outputs = append(n.outputs, o) }

func (n *notebook) Watch(review func(bool) bool) { n.review = review }

func (n *notebook) Update(o sink.Output) {
	require.Equal(n.t, n.outputs[1].ID, o.ID)
	n.outputs[1] = o
}

func (n *notebook) OpenComm(o sink.Opening, h sink.Handler) (sink.Comm, error) {
	description, _ := o.Data["state"].(map[string]any)["description"].(string)
	n.widgets[description] = &comm{id: o.ID, handler: h, state: o.Data["state"].(map[string]any)}
	return n.widgets[description], nil
}

// set changes a widget as the front end would, and returns the outcome's text.
func (n *notebook) set(description, state string) string {
	c := n.widgets[description]
	require.NoError(n.t, c.handler(n.t.Context(), c, json.RawMessage(`{"method": "update", "state": `+state+`}`)))
	return n.outputs[1].Data["text/plain"]
}

// slide moves a slider to the stop with a label.
func (n *notebook) slide(description, label string) string {
	index := slices.Index(n.widgets[description].state["_options_labels"].([]string), label)
	require.GreaterOrEqual(n.t, index, 0, "%s has no stop at %s", description, label)
	return n.set(description, fmt.Sprintf(`{"index": %d}`, index))
}

func explored(t *testing.T, explorer *whatif.Explorer) *notebook {
	n := &notebook{t: t, widgets: map[string]*comm{}}
	sink.Set(n)
	defer sink.Set(nil)
	display.Show(explorer)
	return n
}

func TestASliderStopsAtItsEndsItsStartAndItsDefault(t *testing.T) {
	pe := provision(t, whatif.Parameterize(open(t).From([]engine.Row{{"n": 1}}), "n", "n * g", whatif.Defaults{"g": 1}))
	for _, c := range [][3]string{
		{"0.25", "2", "1"}, {"-0.3333333333333333", "3.141592653589793", "0.123"}, {"0.999999999999", "1.0000000000031", "1"}, {"-7", "999983", "17"},
	} {
		number := func(i int) float64 { return must(strconv.ParseFloat(c[i], 64)) }
		n := explored(t, must(pe.Explore(t.Context(), whatif.Set("g", number(2)), whatif.Slider("g", number(0), number(1)))))
		labels := n.widgets["g"].state["_options_labels"].([]string)
		assert.Equal(t, c, [3]string{labels[0], labels[len(labels)-1], labels[n.widgets["g"].state["index"].(int)]})
		assert.InDelta(t, 100, len(labels), 50)
		for _, label := range append(c[:], "1") {
			assert.Regexp(t, `^\Qg = `+label+"\n", n.slide("g", label))
		}
	}
}

func TestControlsGoWithTheirSession(t *testing.T) {
	db := open(t)
	pe := provision(t, whatif.Parameterize(db.From([]engine.Row{{"n": 1}}), "n", "n * g", whatif.Defaults{"g": 1}))
	n := explored(t, must(pe.Explore(t.Context())))
	require.False(t, n.review(false))
	require.NoError(t, db.Close())
	require.True(t, n.review(false))
	assert.NotContains(t, n.widgets[""].sent["state"].(map[string]any)["children"], "IPY_MODEL_"+n.widgets["g"].id)
	assert.Regexp(t, "^g = 1\n", n.slide("g", "2"))
}

func TestExplorerFollowsItsControls(t *testing.T) {
	q := prices(t, engine.Row{"item": "jam", "price": 10}, engine.Row{"item": "tea", "price": 1})
	pe := provision(t, whatif.Optional(q, "t[item]").Agg("sum(price) AS total").Select("total", "sqrt(total) > 0 AS some"))
	explorer := must(pe.Explore(t.Context(), whatif.Set("p[tea]", 2), whatif.Slider("p[jam]", -1, 2), whatif.Dropdown("t[tea]")))
	n := explored(t, explorer)

	require.Len(t, n.outputs, 2)
	assert.Contains(t, n.outputs[0].Data["application/vnd.jupyter.widget-view+json"], n.widgets[""].id)
	assert.Equal(t, render(t, explorer), n.outputs[1].Data, "the static outcome")
	assert.Regexp(t, `(?s)^p\[tea\] = 2, p\[jam\] = 1, t\[tea\] = present\n.* 11 +12 +\+1 `, n.outputs[1].Data["text/plain"])

	assert.Regexp(t, `(?s)p\[jam\] = 0.3,.* 11 +5 +-6 `, n.slide("p[jam]", "0.3"))
	assert.Regexp(t, `(?s)t\[tea\] = deleted.* 11 +3 +-8 `, n.set("t[tea]", `{"index": 1}`))
	for _, bad := range []string{`{"index": 2}`, `{"index": 0.5}`, `{"index": null}`, `{"index": "x"}`, `{}`} {
		assert.Contains(t, n.set("t[tea]", bad), "t[tea] = deleted")
		assert.EqualValues(t, map[string]any{"index": 1}, n.widgets["t[tea]"].sent["state"])
	}
	assert.Regexp(t, `p\[jam\] = -1, .*\nNo outcome: .*square root`, n.slide("p[jam]", "-1"))
	assert.Regexp(t, ` 11 +20 +\+9 `, n.slide("p[jam]", "2"))
}

func TestExploreStartsAtThePresentValues(t *testing.T) {
	rows := open(t).From([]engine.Row{{"who": "Ann", "plan": "A", "n": 1}, {"who": "Ben", "plan": "B", "n": 2}})
	pe := provision(t, whatif.Parameterize(whatif.Choice(rows, "plan", "c[who]"), "n", "n * g", whatif.Defaults{"g": 1}))
	for want, controls := range map[string][]whatif.Control{
		"c[Ann] = A, c[Ben] = B, g = 1\n": nil,
		"c = unchanged, g = unchanged\n":  {whatif.Dropdown("c"), whatif.Dropdown("g", 2, 3)},
		"g = 3\n":                         {whatif.Dropdown("g", 2, 3), whatif.Set("g", 3)},
		"g = 5\n":                         {whatif.Slider("g", 5, 6)},
	} {
		assert.Regexp(t, `^\Q`+want+`\E`, render(t, must(pe.Explore(t.Context(), controls...)))["text/plain"])
	}
	for want, controls := range map[string][]whatif.Control{
		`Slider("h"): no variable "h"`:    {whatif.Slider("h", 0, 1)},
		"has no range; use Dropdown":      {whatif.Slider("c", 0, 1)},
		"the range must rise":             {whatif.Slider("g", 1, 1)},
		"give the values to offer":        {whatif.Dropdown("g")},
		`Dropdown("c"): Z is outside`:     {whatif.Dropdown("c", "Z")},
		"for c[Ann] would do nothing":     {whatif.Dropdown("c[Ann]"), whatif.Dropdown("c")},
		"what Slider, Dropdown and Set r": {nil},
	} {
		_, err := pe.Explore(t.Context(), controls...)
		assert.ErrorContains(t, err, want)
	}
}
