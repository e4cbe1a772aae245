package dbt

// This file makes the frame of a model or a test from its compiled SQL.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// frame returns the one frame of a node. A model that reads itself, or one that reads it, meets the stored table there.
func (p *Project) frame(n *manifest.Node) *lazy.Frame {
	n = p.filler(n)
	if f, begun := p.frames[n]; f != nil {
		return f
	} else if begun {
		return p.stored(n, "model that reads its own table")
	}
	switch p.frames[n] = nil; {
	case p.given[n] != nil:
		p.frames[n] = p.standIn(n)
	case n.Type == manifest.Seed:
		p.frames[n] = p.seed(n)
	case external(n):
		p.frames[n] = p.external(n)
	case storedAs(n) != "":
		p.frames[n] = p.stored(n, storedAs(n))
	default:
		p.frames[n] = p.query(n)
	}
	return p.frames[n]
}

func (p *Project) query(n *manifest.Node) *lazy.Frame {
	text := n.SQL()
	for _, parent := range n.Parents {
		if external(parent) && p.given[parent] != nil {
			text = strings.ReplaceAll(text, parent.Relation, spelt(parent))
		}
	}
	changed, isChanged := p.texts[n]
	tables, f := engine.Tables{}, &file{manifest: p.manifest, node: n, compiled: text, tags: map[string]string{}}
	read := slices.Concat(n.Parents, p.named(text), p.named(changed))
	for _, other := range slices.Concat(read, p.relatives(n)) {
		if name := tableKey(other); tables[name] == nil {
			tables[name] = (*engine.Frame)(p.frame(other))
			f.tags[spelt(other)], f.tags[quote.Path(other.Table()...)] = p.manifest.Tag(other), p.manifest.Tag(other)
		}
	}
	call := (*lazy.Frame)(p.session.SQL(text, tables)).Call()
	for _, other := range p.relatives(n) { // a name that the user wrote by hand is the database's to resolve
		if name := tableKey(other); slices.Contains(call.Inputs, call.Tables[name]) && !slices.ContainsFunc(read, func(r *manifest.Node) bool { return tableKey(r) == name }) {
			delete(tables, name)
			call = (*lazy.Frame)(p.session.SQL(text, tables)).Call()
		}
	}
	if n.Compiled == nil {
		call.Err = errors.New("the manifest has no compiled SQL for it, since dbt's last command left it out; run `dbt compile`")
	}
	call.Model = &lazy.Model{Name: n.Short, File: p.manifest.File(n), Folder: p.manifest.Folder, Project: p, Place: f.place, Patch: f.patch}
	call.Model.Notes = func() []string { return append(p.notes(n), f.notes()...) }
	frame := lazy.New((*lazy.Session)(p.session), site.Fresh(), p.asModel(n, f, call))
	if isChanged {
		frame, _ = frame.Edited([]lazy.Edit{replacing(frame, text, changed)}) // one edit overlaps no other
	}
	return frame
}

// replacing returns the edit of the bytes from the first to the last in which two texts differ.
func replacing(frame *lazy.Frame, before, after string) lazy.Edit {
	start, end := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for start+end < min(len(before), len(after)) && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	return lazy.Edit{Call: frame, Span: plan.Span{Start: start, End: len(before) - end}, Text: after[start : len(after)-end], Tables: true}
}

// asModel makes a call of SQL give what the model's table would hold, also after an edit.
func (p *Project) asModel(n *manifest.Node, f *file, call lazy.Call) lazy.Call {
	build, reread := call.Build, call.Reread
	call.Reread = func(edited lazy.Call) lazy.Call { return p.asModel(n, f, reread(edited)) }
	call.Build = func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
		f.look()
		node, err := build(ctx, step)
		if _, placed := errors.AsType[*syntax.Error](err); placed && p.foreign() {
			return nil, fmt.Errorf("%w; the model was compiled for %s, and Wherefore reads DuckDB's SQL", err, p.manifest.Adapter)
		} else if err != nil {
			return nil, err
		}
		return asTable(n, node)
	}
	return call
}

func (p *Project) foreign() bool { return p.manifest.Adapter != "" && p.manifest.Adapter != "duckdb" }

var writes = regexp.MustCompile(`(?i)\b(update|delete|insert|merge|truncate)\b`)

func (p *Project) notes(n *manifest.Node) (notes []string) {
	if p.foreign() {
		notes = append(notes, fmt.Sprintf("The project was compiled for %s, but its SQL is given DuckDB's meaning, in which 1 / 2 is 0.5 and NULLs sort last.", p.manifest.Adapter))
	}
	for _, hook := range n.Config.PostHooks {
		if writes.MatchString(hook.SQL) && strings.Contains(hook.SQL, "this") && !strings.Contains(strings.ToLower(hook.SQL), "grant") {
			return append(notes, n.Short+" has a post-hook that may change its rows, and is read without that.")
		}
	}
	return notes
}

// tableKey names a node in engine.Tables.
func tableKey(n *manifest.Node) string {
	if strings.ContainsAny(strings.Join(n.Table(), ""), `."`) {
		return quote.Path(n.Table()...)
	}
	return strings.Join(n.Table(), ".")
}

// spelt returns what ref or source gives for a node.
func spelt(n *manifest.Node) string {
	if n.Relation == "" || n.Ephemeral() || external(n) {
		return quote.Path(n.Table()...)
	}
	return n.Relation
}

// named lists the nodes whose whole names a text has. A macro may write those without ref.
func (p *Project) named(sql string) (nodes []*manifest.Node) {
	text, _ := syntax.Scan(sql, 0)
	for i := range len(text.Tokens) - 4 {
		if text.Key(i+1) == "." && text.Key(i+3) == "." {
			if n := p.tables[key([]string{text.Unquoted(i), text.Unquoted(i + 2), text.Unquoted(i + 4)})]; n != nil {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// mostRelatives bounds the tables that a repair may add to a model.
const mostRelatives = 24

// relatives lists the tables that a model might have been meant to read, the nearest in the project's graph first. They all lie at a
// lesser depth, so none of them reads it. Only a model that reads a source is offered others.
func (p *Project) relatives(n *manifest.Node) (found []*manifest.Node) {
	if n.Type != manifest.Model {
		return nil
	}
	staging := slices.ContainsFunc(n.Parents, func(parent *manifest.Node) bool { return parent.Type == manifest.Source })
	seen, order := map[*manifest.Node]bool{n: true}, []*manifest.Node{n}
	meet := func(nodes []*manifest.Node) {
		for _, other := range nodes {
			if seen[other] || len(found) == mostRelatives {
				continue
			}
			seen[other], order = true, append(order, other)
			if other.Depth < n.Depth && other.Type != manifest.Test && !other.Ephemeral() && !external(other) && (staging || other.Type != manifest.Source) &&
				!slices.Contains(n.Parents, other) {
				found = append(found, other)
			}
		}
	}
	for i := 0; i < len(order); i++ {
		meet(order[i].Parents)
		meet(order[i].Children)
	}
	meet(p.manifest.Nodes)
	return found
}
