package display

// This file shows an Explorer as two outputs: the controls, which are widgets, and the outcome, which is plain HTML that
// is replaced as they move. So the outcome is there whatever becomes of the widgets.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/display/internal/widget"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/sink"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// exploration is a panel with its controls at some positions.
type exploration struct {
	*provenance.Panel
	positions []float64
}

func newExploration(panel *provenance.Panel) (*exploration, error) {
	if panel == nil {
		return nil, errors.New("the explorer is nil; get one from Explore, and check its error")
	}
	e := &exploration{Panel: panel}
	for _, c := range panel.Controls {
		e.positions = append(e.positions, c.Start)
	}
	return e, nil
}

var chipsHTML = markup.Template[[]string](`<div style="margin-bottom:6px;line-height:1.9">
	{{range .}}<span style="@mono;@surface;padding:2px 6px;margin-right:3px;border-radius:4px;white-space:nowrap">{{.}}</span> {{end}}
</div>`)

// scenario says what is set. It leaves out an assignment that a control of the same name overrides.
func (e *exploration) scenario() []string {
	given := slices.Clone(e.Captions)
	var moved []string
	for i, c := range e.Controls {
		value, sets := types.Show(e.positions[i], types.Float), true
		if c.Options != nil {
			option := c.Options[int(e.positions[i])]
			value, sets = markup.Clip(option.Label, 40), option.Settings != nil
		}
		given = slices.DeleteFunc(given, func(caption string) bool { return sets && strings.HasPrefix(caption, c.Name+" = ") })
		moved = append(moved, markup.Clip(c.Name, 40)+" = "+value)
	}
	for i, caption := range given {
		given[i] = markup.Clip(caption, 100)
	}
	if len(given) > shownAssignments {
		given = append(given[:shownAssignments], wording.Counted(len(given)-shownAssignments, "more assignment"))
	}
	return append(given, moved...)
}

const shownAssignments = 12

// outcome shows the present outcome below its scenario, so that it can be read without the controls.
func (e *exploration) outcome(ctx context.Context) (bundle, error) {
	o, err := e.Eval(ctx, e.positions)
	if err != nil {
		return nil, err
	}
	defer o.Release()
	t, err := outcome(ctx, o)
	if err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) { return e.below(t.Text(room), t.HTML(room)), nil })
}

func (e *exploration) below(text string, html markup.HTML) bundle {
	return bundle{markup.Plain: strings.Join(e.scenario(), ", ") + "\n" + text, markup.Rich: markup.Page(chipsHTML(e.scenario()), html)}
}

var failureHTML = markup.Template[string](`<div style="@blamed;padding:6px 10px;border-left:3px solid @accent"><b>No outcome:</b> {{.}}</div>`)

// follow is outcome, except that a failure is shown, since the last outcome must not stay in its place.
func (e *exploration) follow(ctx context.Context) bundle {
	shown, err := e.outcome(ctx)
	if err != nil {
		reason := markup.Clip(err.Error(), 600)
		return e.below("No outcome: "+reason, failureHTML(reason))
	}
	return shown
}

// ranges stands for the controls where there are no widgets.
func (e *exploration) ranges() bundle {
	var ranges []string
	for _, c := range e.Controls {
		if name := markup.Clip(c.Name, 40); c.Options != nil {
			ranges = append(ranges, name+" over "+wording.Counted(len(c.Options), "value"))
		} else {
			ranges = append(ranges, name+" from "+table.Text(c.From, types.Float, 0)+" to "+table.Text(c.To, types.Float, 0))
		}
	}
	text := "Run this cell where Jupyter has widgets, to move " + strings.Join(ranges, ", ") + "."
	return bundle{markup.Plain: text, markup.Rich: markup.Page(markup.Notes([]string{text}))}
}

// explorations counts the views of each name.
var explorations = struct {
	sync.Mutex
	shown map[uint32]int
}{shown: map[uint32]int{}}

// name is the same on every run, yet differs between views, so that a saved output never finds another view's widgets.
func (e *exploration) name() string {
	hash := fnv.New32a()
	fmt.Fprint(hash, e.ranges()[markup.Plain], e.scenario(), e.Provenance.Model().Columns()[0].Name)
	explorations.Lock()
	defer explorations.Unlock()
	explorations.shown[hash.Sum32()]++
	return fmt.Sprintf("wherefore-%08x-%d", hash.Sum32(), explorations.shown[hash.Sum32()])
}

// explore shows the controls and the outcome.
func explore(ctx context.Context, notebook sink.Notebook, panel *provenance.Panel) error {
	e, err := newExploration(panel)
	if err != nil {
		return err
	}
	first, err := e.outcome(ctx)
	if err != nil {
		return err
	}
	set := &widget.Set{Notebook: notebook, Name: e.name()}
	// A page that is loaded anew no longer knows which output to replace, so from then on a widget has the outcome too.
	mirror, mirrored := set.Control("HTML", widget.State{"layout": set.Layout(nil).Ref(), "style": set.Control("HTMLStyle", nil).Ref()}), false
	refresh := func(ctx context.Context) error {
		shown := e.follow(ctx)
		if notebook.Update(sink.Output{Data: shown, ID: set.Name}); !mirrored {
			return nil
		}
		note := markup.Page(markup.Notes([]string{"The page was loaded anew, so only the outcome above follows the controls."}))
		return mirror.Update(widget.State{"value": shown[markup.Rich] + note})
	}
	box := set.Control("VBox", widget.State{"children": append(e.controls(set, refresh), mirror.Ref()), "layout": set.Layout(nil).Ref()})
	if set.Err != nil {
		return set.Err
	}
	box.Restored = func(ctx context.Context) error {
		mirrored = true
		return refresh(ctx)
	}
	controls := e.ranges()
	controls[widget.ViewType] = box.View()
	notebook.Show(sink.Output{Data: controls})
	notebook.Show(sink.Output{Data: first, ID: set.Name})
	return nil
}

// untypeset keeps a label from being read as TeX.
var untypeset = strings.NewReplacer(`\`, `\\`, "$", `\$`)

// controls makes a widget for each control, and returns their references.
func (e *exploration) controls(set *widget.Set, refresh func(context.Context) error) (refs []string) {
	longest := slices.MaxFunc(e.Controls, func(a, b provenance.Control) int { return cmp.Compare(len(a.Name), len(b.Name)) })
	label := 16 + 8*min(len(longest.Name), 40)
	style := widget.State{"description_width": fmt.Sprint(label, "px")}
	for i, c := range e.Controls {
		kind, styleKind, attribute, width := "FloatSlider", "SliderStyle", "value", label+380
		state := widget.State{"description": untypeset.Replace(markup.Clip(c.Name, 40))}
		if c.Options == nil {
			state["min"], state["max"], state["step"], state["readout_format"] = c.From, c.To, chart.Step(c.To-c.From, 100), ".12~g"
		} else {
			kind, styleKind, attribute, width = "Dropdown", "DescriptionStyle", "index", label+200
			var labels []string
			for _, o := range c.Options {
				labels = append(labels, markup.Clip(o.Label, 60))
			}
			state["_options_labels"] = labels
		}
		state[attribute], state["style"] = c.Start, set.Control(styleKind, style).Ref()
		state["layout"] = set.Layout(widget.State{"width": fmt.Sprint(width, "px"), "max_width": "98%"}).Ref()
		model := set.Control(kind, state)
		model.Changed = func(ctx context.Context, attributes map[string]json.RawMessage) widget.State {
			var position *float64
			if json.Unmarshal(attributes[attribute], &position) == nil && position != nil && e.move(i, *position) {
				_ = refresh(ctx) // it fails only if the page has closed the widgets
			}
			return widget.State{attribute: e.positions[i]}
		}
		refs = append(refs, model.Ref())
	}
	return refs
}

// move puts a control at a position, if it has that one. A slider's steps add up in floats, so its value is taken as the
// number that it shows.
func (e *exploration) move(i int, position float64) bool {
	c := e.Controls[i]
	if c.Options == nil {
		if math.Abs(position) < (c.To-c.From)*1e-12 {
			position = 0
		}
		e.positions[i] = min(max(plotted(position), c.From), c.To)
		return true
	}
	if position != math.Trunc(position) || position < 0 || position >= float64(len(c.Options)) {
		return false
	}
	e.positions[i] = position
	return true
}
