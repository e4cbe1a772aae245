package files

// This file words the faults that a cluster's reader reports.

// Fault is what a cluster's reader found wrong with a file.
type Fault struct {
	Kind string // one of the cases in Error
	Path string
	Line int
	Text string // the row, value or key in question, the encoding, or the reader's own account

	Cells, Width int  // in the row, and in the table
	FirstRow     bool // of the table
	QuoteSigns
}

// The kinds of Fault that a probe can cure.
const (
	faultQuote    = "quote"
	faultSpanning = "spanning" // a quoted value has a line end, in a file that is read in pieces
)

// Is makes nesting that stops the reader the same fault as nesting that the probe refuses.
func (f *Fault) Is(target error) bool { return f.Kind == "deep" && target == errTooDeep }

func (f *Fault) Error() string {
	at := func(format string, args ...any) string { return faultAt(f.Path, f.Line, format, args...).Error() }
	switch f.Kind {
	case faultQuote:
		return badQuote(f.Path, f.Line).Error()
	case "width":
		return badWidth(f.Path, f.Line, f.Text, f.Cells, f.Width, f.FirstRow).Error()
	case "encoding":
		return badText(f.Path, f.Line, f.Text).Error()
	case "return":
		return strayReturn(f.Path, f.Line).Error()
	case "compression":
		return badCompression(f.Path, f.Line, f.Text).Error()
	case "long row":
		return at("a quoted value is not closed, or the row is longer than the limit of %d MB", maxRowBytes>>20)
	case "long record":
		return longRecord(f.Path, f.Line).Error()
	case "cut":
		return at(cutShort)
	case "json encoding":
		return at(jsonNotUTF8)
	case "no list":
		return noList(f.Path, f.Text).Error()
	case "stray":
		return at(notAnObject)
	case "key twice":
		return at("%s", keyTwice(excerpt(f.Text)))
	case "deep":
		return at("%v", errTooDeep)
	case "malformed":
		return at("malformed JSON: %s", f.Text)
	case "misfit", faultSpanning:
		return at("%s is not what the file held when its types were found, so it has changed since; run the query again", excerpt(f.Text))
	case "parquet":
		return at("%s: %s", notParquet, f.Text)
	case "missing":
		return at("a worker cannot find the file; it was removed, or is on a disk that not every machine of the cluster has")
	default:
		return at("the cluster cannot read the file: %s", f.Text)
	}
}
