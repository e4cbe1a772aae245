// Package xlsx reads the cells of Excel's workbooks, and writes tables as their sheets. Read book.go first.
//
// It reports what a workbook says and judges nothing: where the table lies in a sheet, and what its text spells, is left
// to the probe of CSV files. Excelize reads a workbook's sheets and styles, and writes all of one. The cells are decoded
// in sheet.go, since excelize streams them without their types or formats, and otherwise loads a sheet whole.
package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// MaxBytes bounds what a workbook may expand to.
const MaxBytes = 1 << 30

// ErrTooLarge is the error for a workbook past MaxBytes.
var ErrTooLarge = fmt.Errorf("the workbook expands to more than the limit of %d MB; save the sheet as CSV", MaxBytes>>20)

// application is the program that Write's workbooks name. Any other that saves one puts its own name there.
const application = "Wherefore"

// book is an open workbook.
type book struct {
	zip     *zip.ReadCloser
	tabs    []tab
	strings []string // the texts that cells share
	formats []Format // by the number of a cell's style
	days    calendar
	own     bool // Write made it
	stale   bool // its formulas are to be worked out when it is opened
}

// tab is a sheet before it is read.
type tab struct {
	name, part string
	hidden     bool
}

// Read returns the cells within an area of one sheet of a workbook. Without a name, that is the only sheet with values.
func Read(ctx context.Context, file, name string, area Area) (*Sheet, error) {
	archive, err := openZip(file)
	if err != nil {
		return nil, err
	}
	defer archive.Close() //nolint:errcheck // it was only read
	b := &book{zip: archive}
	if err := b.load(ctx, file); err != nil {
		return nil, damaged(err)
	}
	chosen, passed, err := b.choose(ctx, name)
	if err != nil {
		return nil, err
	}
	sheet, err := b.sheet(ctx, chosen, area, false)
	if err != nil {
		return nil, err
	}
	sheet.Passed = passed
	return sheet, nil
}

func damaged(err error) error {
	if errors.Is(err, ErrTooLarge) {
		return err
	}
	return fmt.Errorf("the workbook is damaged or cut short (%w); fetch or save it again", err)
}

// openZip says what a file is, if it is no workbook that can be read.
func openZip(file string) (*zip.ReadCloser, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(f, 4))
	switch err = errors.Join(err, f.Close()); {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, errors.New("the file is empty, so it has no columns")
	case string(start) == "\xD0\xCF\x11\xE0":
		return nil, errors.New("the workbook has a password, or is in the old .xls format; save it as .xlsx without a password")
	case !bytes.HasPrefix(start, []byte("PK")):
		return nil, errors.New(`the file is no .xlsx workbook; save it as one or, if it is text, read it with engine.Format("csv")`)
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, damaged(err)
	}
	var size uint64 // package zip fails on a part that is longer than it claims
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, MaxBytes+1)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, name) })
	}
	switch {
	case size > MaxBytes:
		err = ErrTooLarge
	case has("xl/workbook.bin"):
		err = errors.New("the workbook is in the binary .xlsb format; save it as .xlsx")
	case !has("[Content_Types].xml"):
		err = errors.New("the file is a zip archive, but no .xlsx workbook; unpack it, or save it as .xlsx")
	default:
		return archive, nil
	}
	return nil, errors.Join(err, archive.Close())
}

// load reads all but the cells.
func (b *book) load(ctx context.Context, file string) (err error) {
	defer func() {
		if reason := recover(); reason != nil { // excelize trusts some of a file's numbers
			err = fmt.Errorf("%v", reason)
		}
	}()
	f, err := excelize.OpenFile(file)
	if f != nil {
		defer f.Close() //nolint:errcheck // it was only read
	}
	if err != nil {
		return err
	}
	properties, err := f.GetWorkbookProps()
	if err != nil {
		return err
	}
	var writer string
	if app, err := f.GetAppProps(); err == nil { // a workbook need not have these
		writer = app.Application
	}
	b.own, b.formats = writer == application, formatsOf(f)
	b.days = calendar{from1904: properties.Date1904 != nil && *properties.Date1904, leap1900: !strings.Contains(writer, "Office/")}
	b.stale = f.WorkBook.CalcPr != nil && f.WorkBook.CalcPr.FullCalcOnLoad

	root, err := b.links(ctx, "")
	if err != nil {
		return err
	}
	at := slices.IndexFunc(root, func(l link) bool { return l.Type == "officeDocument" })
	if at < 0 {
		return errors.New("it has no list of sheets")
	}
	links, err := b.links(ctx, root[at].Target)
	if err != nil {
		return err
	}
	for _, s := range f.WorkBook.Sheets.Sheet {
		at := slices.IndexFunc(links, func(l link) bool { return l.ID == s.ID })
		if at < 0 {
			return fmt.Errorf("the sheet %q is missing", s.Name)
		}
		if links[at].Type == "worksheet" { // and not a chart
			b.tabs = append(b.tabs, tab{s.Name, links[at].Target, s.State != "" && s.State != "visible"})
		}
	}
	if at := slices.IndexFunc(links, func(l link) bool { return l.Type == "sharedStrings" }); at >= 0 {
		return b.decode(ctx, links[at].Target, b.loadStrings)
	}
	return nil
}

// link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"` // its last word
	Target string `xml:",attr"` // from the archive's root
}

func (b *book) links(ctx context.Context, from string) ([]link, error) {
	folder, name := path.Split(from)
	var all struct{ Relationship []link }
	err := b.decode(ctx, folder+"_rels/"+name+".rels", func(d *xml.Decoder) error { return d.Decode(&all) })
	return lists.Map(all.Relationship, func(l link) link {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join("/", folder, l.Target)
		}
		return link{l.ID, path.Base(l.Type), l.Target[1:]}
	}), err
}

// decode gives read the XML of a part.
func (b *book) decode(ctx context.Context, part string, read func(*xml.Decoder) error) error {
	at := slices.IndexFunc(b.zip.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part) })
	if at < 0 {
		return fmt.Errorf("%s is missing", part)
	}
	r, err := b.zip.File[at].Open()
	if err != nil {
		return err
	}
	defer r.Close()                                              //nolint:errcheck // it was only read
	defer context.AfterFunc(ctx, func() { _ = b.zip.Close() })() // which fails the next read
	return read(xml.NewDecoder(r))
}

// choose finds the sheet of a name or else the only one with values, beside which it lists the hidden ones that have some.
func (b *book) choose(ctx context.Context, name string) (chosen tab, passed []string, err error) {
	names := func(tabs []tab) []string { return lists.Map(tabs, func(t tab) string { return strconv.Quote(t.name) }) }
	if name != "" {
		for _, same := range []func(string) bool{
			func(other string) bool { return other == name },
			func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) },
		} {
			if at := slices.IndexFunc(b.tabs, func(t tab) bool { return same(t.name) }); at >= 0 {
				return b.tabs[at], nil, nil
			}
		}
		return tab{}, nil, fmt.Errorf("there is no sheet %q; the workbook has %s", name, strings.Join(names(b.tabs), ", "))
	}
	if len(b.tabs) == 1 {
		return b.tabs[0], nil, nil
	}
	var shown, hidden []tab
	for _, t := range b.tabs {
		start, err := b.sheet(ctx, t, Area{}, true)
		switch {
		case err != nil:
			return tab{}, nil, err
		case len(start.Rows) == 0:
		case t.hidden:
			hidden = append(hidden, t)
		default:
			shown = append(shown, t)
		}
	}
	if len(shown) == 0 {
		shown, hidden = hidden, nil
	}
	switch len(shown) {
	case 0:
		return tab{}, nil, errors.New("no sheet has values, so there are no columns")
	case 1:
		return shown[0], names(hidden), nil
	default:
		return tab{}, nil, fmt.Errorf("the sheets %s have values; say which to read, with engine.Sheet(%q) or by ending the path in #%[2]s",
			strings.Join(names(slices.Concat(shown, hidden)), ", "), shown[0].name)
	}
}
