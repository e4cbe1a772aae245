package machine

// This file fits the readers and writers that a cell passes to compiled code. Libraries look for more methods on them
// than the interface has, as io.Copy does for WriteTo, so each is shown those that it looks for. A cell's own variables
// hold the plain adapters, which stay equal whatever methods later cells add.

import (
	"io"
	"reflect"
	"strings"
)

type (
	writerToBox    struct{ readerBox }
	byteReaderBox  struct{ readerBox }
	runeScannerBox struct{ readerBox }
	readCloserBox  struct{ readerBox }
	readerFromBox  struct{ writerBox }

	writeTo  = func(io.Writer) (int64, error)
	readFrom = func(io.Reader) (int64, error)
	readByte = func() (byte, error)
	readRune = func() (rune, int, error)
)

func (b writerToBox) WriteTo(w io.Writer) (int64, error) {
	Store(&w, w)
	return must[writeTo](b.Box, "WriteTo")(w)
}

func (b readerFromBox) ReadFrom(r io.Reader) (int64, error) {
	Store(&r, r)
	return must[readFrom](b.Box, "ReadFrom")(r)
}

func (b byteReaderBox) ReadByte() (byte, error)       { return must[readByte](b.Box, "ReadByte")() }
func (b runeScannerBox) ReadRune() (rune, int, error) { return must[readRune](b.Box, "ReadRune")() }
func (b runeScannerBox) UnreadRune() error            { return must[func() error](b.Box, "UnreadRune")() }
func (b readCloserBox) Close() error                  { return must[func() error](b.Box, "Close")() }

// readerFor returns the reader that a package is given in place of r.
func (m *Machine) readerFor(pkg string, r io.Reader) io.Reader {
	b, ok := r.(readerBox)
	switch {
	case !ok:
		return m.stdin.or(r)
	case pkg == "fmt" && has[readRune](b.Box, "ReadRune") && has[func() error](b.Box, "UnreadRune"):
		return runeScannerBox{b}
	case pkg == "net/http" && has[func() error](b.Box, "Close"):
		return readCloserBox{b}
	case (pkg == "encoding/xml" || strings.HasPrefix(pkg, "compress/")) && has[readByte](b.Box, "ReadByte"):
		return byteReaderBox{b}
	case has[writeTo](b.Box, "WriteTo"):
		return writerToBox{b}
	}
	return r
}

var streamTypes = map[reflect.Type]bool{
	reflect.TypeFor[io.Reader](): true, reflect.TypeFor[[]io.Reader](): true, reflect.TypeFor[io.ReadCloser](): true,
	reflect.TypeFor[io.Writer](): true,
}

// fitStreams replaces the readers and writers among the arguments of a package's function.
func (m *Machine) fitStreams(pkg string, f reflect.Value) reflect.Value {
	t := f.Type()
	var streams []int
	for i := range t.NumIn() {
		if streamTypes[t.In(i)] {
			streams = append(streams, i)
		}
	}
	if streams == nil {
		return f
	}
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		for _, i := range streams {
			switch arg := args[i].Interface().(type) {
			case writerBox:
				if has[readFrom](arg.Box, "ReadFrom") {
					args[i] = reflect.ValueOf(readerFromBox{arg})
				}
			case io.Reader:
				if t.In(i) != reflect.TypeFor[io.Writer]() {
					args[i] = reflect.ValueOf(m.readerFor(pkg, arg))
				}
			case []io.Reader:
				swapped := make([]io.Reader, len(arg))
				for j, r := range arg {
					swapped[j] = m.readerFor(pkg, r)
				}
				args[i] = reflect.ValueOf(swapped)
			}
		}
		return forward(f, args)
	})
}
