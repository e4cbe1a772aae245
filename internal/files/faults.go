package files

// What users are told of a malformed file, whichever engine found the fault.

const (
	cutShort    = "the JSON ends in the middle of a value; the file may be cut short"
	jsonNotUTF8 = "the text is not UTF-8, as JSON must be; save the file as UTF-8"
	notParquet  = "the file is damaged, cut short or not Parquet"
	notAnObject = "a record is not an object, while others are"
)

func keyTwice(quotedKey string) string { return "an object has the key " + quotedKey + " twice" }

func longRecord(path string, line int) error {
	return faultAt(path, line, "a record is not closed, or is longer than the limit of %d MB", maxRecordBytes>>20)
}

func badText(path string, line int, encoding string) error {
	switch encoding {
	case "latin-1":
		return faultAt(path, line, "the text has a character outside Latin-1, such as € or a curly quote; save the file as UTF-8")
	case "utf-16":
		return faultAt(path, line, "the text has a character, such as an emoji, that cannot be read in UTF-16; save the file as UTF-8")
	default:
		return faultAt(path, line, `the text is not UTF-8; say what it is, as in engine.Encoding("windows-1252"), or save the file as UTF-8`)
	}
}

func strayReturn(path string, line int) error {
	return faultAt(path, line, "the line ends in a bare carriage return, and others in a line feed; save the file with one kind of line end")
}

func badQuote(path string, line int) error {
	return faultAt(path, line, "a quoted value is not closed, or has text after its closing quote; "+
		"the file may be cut short, or a quote inside the value may need doubling")
}

func badWidth(path string, line int, row string, cells, width int, firstRow bool) error {
	advice := "the row may be cut short, or be no part of the table"
	if cells > width {
		advice = "a value that has the separator in it needs quotes"
	}
	if firstRow {
		advice += ", or else engine.SkipRows and engine.Separator can say where and how the table starts"
	}
	return faultAt(path, line, "%s has %s where the table has %d; %s", excerpt(row), counted(cells, "field"), width, advice)
}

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
	case "gzip":
		return badGzip(f.Path, f.Line, f.Text).Error()
	case "long row":
		return at("a quoted value is not closed, or the row is longer than the limit of %d MB", maxRowBytes>>20)
	case "long record":
		return longRecord(f.Path, f.Line).Error()
	case "cut":
		return at(cutShort)
	case "json encoding":
		return at(jsonNotUTF8)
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
