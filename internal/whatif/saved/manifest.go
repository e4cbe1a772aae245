package saved

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Saved folders outlive this code. Any change to these types, to those of plans.go, or to what a table's columns mean
// needs a new version, and the old ones must still load.
const (
	formatName = "wherefore-provenance"
	version    = 3
)

type envelope struct {
	Format     string          `json:"format"`
	Version    int             `json:"version"`
	SHA256     string          `json:"sha256"` // of the provenance without white space
	Provenance json.RawMessage `json:"provenance"`
}

// manifest is a model. Factors and polynomials are numbered in the order of its lists.
type manifest struct {
	Budget    int64          `json:"memory_budget"`
	Families  []family       `json:"families"`
	Guards    []guard        `json:"guards,omitempty"`
	Parts     []part         `json:"parts"`
	Monomials monomials      `json:"monomials"`
	Finish    node           `json:"finish"`
	Steps     []string       `json:"steps,omitempty"`
	Noise     []figure.Noise `json:"noise,omitempty"`     // from version 3 on
	Scenarios []named        `json:"scenarios,omitempty"` // likewise
}

// table is a Parquet file whose columns are c0, c1 and so on.
type table struct {
	SHA256 string `json:"sha256"`
	Rows   int64  `json:"rows"`
}

type family struct {
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	Key     []keyPart `json:"key,omitempty"`
	Default float64   `json:"default"`
	Cell    *dataType `json:"cell,omitempty"`
	Domain  []any     `json:"domain,omitempty"`
	Table   table     `json:"table"`
}

type keyPart struct {
	Name      string    `json:"name,omitempty"`
	Qualifier string    `json:"qualifier,omitempty"`
	Qualified bool      `json:"qualified,omitempty"`
	Type      *dataType `json:"type"`
}

type guard struct {
	Inputs    []field `json:"inputs"`
	Variables int     `json:"variables"`
	Condition expr    `json:"condition"`
	Table     table   `json:"table"`
}

type part struct {
	Name    string  `json:"name"`
	Columns []field `json:"columns"`
	Slots   int     `json:"slots"`
	Shown   []item  `json:"shown,omitempty"`
	Table   table   `json:"table"`
	// Expansions has one for each slot, from version 2 on.
	Expansions []expansion `json:"expansions,omitempty"`
	Why        string      `json:"why,omitempty"` // from version 3 on
}

type expansion struct {
	Form    string             `json:"form,omitempty"`
	Roots   map[string]float64 `json:"roots,omitempty"`
	Repeats int                `json:"repeats,omitempty"`
	Written int                `json:"written,omitempty"`
}

type monomials struct {
	Layout string `json:"layout"`
	Degree int    `json:"degree"`
	Count  int64  `json:"count"`
	Table  table  `json:"table"`
}

func digest(compact []byte) string {
	sum := sha256.Sum256(compact)
	return hex.EncodeToString(sum[:])
}

// encode writes the manifest, and has store write each table and return its checksum.
func encode(p *provenance.Provenance, store func(*source.Kept) (string, error)) ([]byte, error) {
	model := p.Model()
	tables := map[*source.Kept]table{}
	for _, kept := range model.Tables() {
		sum, err := store(kept)
		if err != nil {
			return nil, err
		}
		tables[kept] = table{SHA256: sum, Rows: kept.Count}
	}
	all := model.Monomials
	m := manifest{
		Budget: p.Budget(), Finish: encodeFinish(model), Steps: model.Steps, Noise: model.Noise,
		Scenarios: encodeNamed(p.Book().All()),
		Monomials: monomials{string(all.Layout), all.Degree, all.Count, tables[all.Table]},
	}
	for _, f := range model.Families {
		saved := family{Name: f.Name, Kind: string(f.Kind), Default: f.Default, Cell: encodeType(f.Cell), Table: tables[f.Table]}
		for _, k := range f.Key {
			saved.Key = append(saved.Key, keyPart{k.Name, k.Qualifier, k.Qualified, encodeType(k.Type)})
		}
		for _, value := range f.Domain {
			saved.Domain = append(saved.Domain, encodeValue(value, f.Cell))
		}
		m.Families = append(m.Families, saved)
	}
	for _, g := range model.Guards {
		m.Guards = append(m.Guards, guard{encodeColumns(g.Inputs), g.Variables, encodeExpr(g.Condition, g.Inputs), tables[g.Table]})
	}
	for _, p := range model.Parts {
		saved := part{Name: p.Name, Why: p.Why, Columns: encodeColumns(p.Columns), Slots: p.Slots, Table: tables[p.Rows]}
		for _, shown := range p.Shown {
			saved.Shown = append(saved.Shown, item{shown.Name, encodeExpr(shown.Expr, p.Columns)})
		}
		for _, x := range p.Expansions {
			saved.Expansions = append(saved.Expansions, expansion{string(x.Form), x.Roots, x.Repeats, x.Written})
		}
		m.Parts = append(m.Parts, saved)
	}
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "{\n\"format\": %q,\n\"version\": %d,\n\"sha256\": %q,\n\"provenance\": %s\n}\n", formatName, version, digest(body), body), nil
}

// open checks the envelope.
func open(text []byte) (m manifest, err error) {
	// The version is read alone, since a later one may have changed everything else.
	var head struct {
		Format  any `json:"format"`
		Version any `json:"version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return m, damaged("%s is not JSON (%v)", manifestName, err)
	}
	if head.Format != formatName {
		return m, fmt.Errorf("its %s is not that of a provenance; give the folder that Save made", manifestName)
	}
	if n, ok := head.Version.(float64); ok && n > version {
		return m, fmt.Errorf("it was saved in format version %v, and this Wherefore reads up to version %d; upgrade it", n, version)
	}
	var e envelope
	var compact bytes.Buffer
	if json.Unmarshal(text, &e) != nil || e.Version < 1 || json.Compact(&compact, e.Provenance) != nil || digest(compact.Bytes()) != e.SHA256 {
		return m, damaged("%s has changed since it was written", manifestName)
	}
	if err := json.Unmarshal(e.Provenance, &m); err != nil {
		return m, damaged("in %s: %v", manifestName, err)
	}
	return m, nil
}

// decoder keeps the first fault, so that each step need not check the last.
type decoder struct {
	err   error
	fetch func(table, []*types.Type) (*source.Kept, error)
	model provenance.Model
	nodes []plan.Node // the operators so far
}

func (d *decoder) check(ok bool, what string) bool {
	if !ok && d.err == nil {
		d.err = damaged("%s has a bad %s", manifestName, what)
	}
	return d.err == nil
}

func (d *decoder) table(t table, columns ...*types.Type) (kept *source.Kept) {
	if d.err == nil {
		kept, d.err = d.fetch(t, columns)
	}
	return kept
}

func typesOf(columns []plan.Column) []*types.Type {
	return lists.Map(columns, func(c plan.Column) *types.Type { return c.Type })
}

// decode makes a manifest's model, and has fetch read each table, whose columns must have the given types.
func decode(m manifest, fetch func(table, []*types.Type) (*source.Kept, error)) (*provenance.Model, error) {
	d := &decoder{fetch: fetch}
	factor, polynomial := int64(provenance.One+1), int64(0)
	for _, saved := range m.Families {
		f := d.family(saved)
		f.First, factor, d.model.Families = factor, factor+saved.Table.Rows, append(d.model.Families, f)
	}
	for _, saved := range m.Guards {
		g := &provenance.Guard{Inputs: d.columns(saved.Inputs), Variables: saved.Variables, First: factor}
		g.Condition = d.expr(saved.Condition, g.Inputs)
		if d.check(g.Variables > 0 && g.Variables <= len(g.Inputs) && g.Condition.Type.Kind == types.KindBool, "guard") {
			columns := slices.Concat(slices.Repeat([]*types.Type{types.Int}, g.Variables), typesOf(g.Inputs[g.Variables:]))
			g.Table = d.table(saved.Table, append(columns, types.Int)...)
		}
		factor, d.model.Guards = factor+saved.Table.Rows, append(d.model.Guards, g)
	}
	for _, saved := range m.Parts {
		p := &provenance.Part{Name: saved.Name, Why: saved.Why, Columns: d.columns(saved.Columns), Slots: saved.Slots, First: polynomial}
		for _, shown := range saved.Shown {
			p.Shown = append(p.Shown, provenance.Shown{Name: shown.Name, Expr: d.expr(shown.Expr, p.Columns)})
		}
		if d.check(p.Slots >= 0 && p.Plain() > 0, "part") {
			p.Rows = d.table(saved.Table, append(typesOf(p.Columns[:p.Plain()]), types.Int)...)
			p.Expansions = d.expansions(saved.Expansions, p)
		}
		polynomial, d.model.Parts = polynomial+saved.Table.Rows*int64(p.Slots), append(d.model.Parts, p)
	}
	d.model.Monomials, d.model.Finish, d.model.Steps = d.monomials(m.Monomials), d.node(m.Finish), m.Steps
	d.model.Noise = m.Noise
	d.check(d.err != nil || m.Noise == nil || len(m.Noise) == len(d.model.Finish.Columns()), "list of noise")
	return &d.model, d.err
}

func (d *decoder) expansions(saved []expansion, p *provenance.Part) (all []provenance.Expansion) {
	for slot, c := range p.Columns[p.Plain():] {
		var x provenance.Expansion
		if slot < len(saved) {
			s := saved[slot]
			x = provenance.Expansion{Form: provenance.Form(s.Form), Roots: s.Roots, Repeats: s.Repeats, Written: s.Written}
		} else if c.Type.Kind == types.KindFloat {
			x.Form = provenance.Unknown
		}
		d.check(slices.Contains([]provenance.Form{provenance.Product, provenance.Linear, provenance.Delicate, provenance.Unknown, provenance.Limb}, x.Form) &&
			(!x.HasWritten() || x.Written >= 0 && x.Written < p.Plain() && p.Columns[x.Written].Type.Kind == types.KindFloat), "expansion")
		all = append(all, x)
	}
	return all
}

func (d *decoder) family(saved family) *provenance.Family {
	f := &provenance.Family{Name: saved.Name, Kind: provenance.Kind(saved.Kind), Default: saved.Default}
	var columns []*types.Type
	for _, k := range saved.Key {
		part := provenance.KeyPart{Name: k.Name, Qualifier: k.Qualifier, Qualified: k.Qualified, Type: d.dataType(k.Type)}
		f.Key, columns = append(f.Key, part), append(columns, part.Type)
	}
	columns = append(columns, types.Float)
	if f.Kind == provenance.Choice {
		f.Cell = d.dataType(saved.Cell)
		for _, value := range saved.Domain {
			f.Domain = append(f.Domain, d.value(value, f.Cell))
		}
		columns = append(columns, f.Cell, types.Bool)
	}
	d.check(slices.Contains([]provenance.Kind{provenance.Value, provenance.Choice, provenance.Row}, f.Kind), "kind of variable")
	f.Table = d.table(saved.Table, append(columns, types.Int)...)
	return f
}

func (d *decoder) monomials(saved monomials) provenance.Monomials {
	m := provenance.Monomials{Layout: provenance.Layout(saved.Layout), Degree: saved.Degree, Count: saved.Count}
	if !d.check(m.Degree > 0 && m.Degree < 1000, "degree") {
		return m
	}
	if m.Layout == provenance.Separated {
		m.Table = d.table(saved.Table, append([]*types.Type{types.Int, types.Float}, slices.Repeat([]*types.Type{types.Int}, m.Degree)...)...)
		return m
	}
	d.check(m.Layout == provenance.Combined || m.Layout == provenance.Hybrid, "layout")
	member := compose.Struct(append(slices.Repeat([]*plan.Expr{plan.Int(0)}, m.Degree), compose.Float(0))...)
	m.Table = d.table(saved.Table, types.Int, types.ListOf(member.Type))
	return m
}
