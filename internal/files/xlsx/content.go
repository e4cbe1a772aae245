package xlsx

// This file decodes what lies within a cell, and the texts that cells share.

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// content is what a cell or a shared text has within it.
type content struct {
	text            string // of all its runs, if it is rich text
	code            []byte // of its formula, unless it shares that of another cell
	valued, formula bool
}

// contentOf reads to the end of an element. It leaves out the phonetic guides that Japanese text has.
func contentOf(d *xml.Decoder, element string) (c content, err error) {
	var wanted, coded, guide bool
	var text []byte
	for {
		token, err := d.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			wanted, guide = !guide && (name == "v" || name == "t"), guide || name == "rPh"
			coded = name == "f"
			c.valued, c.formula = c.valued || wanted, c.formula || coded
		case xml.CharData:
			if wanted {
				text = append(text, token...)
			} else if coded {
				c.code = append(c.code, token...)
			}
		case xml.EndElement:
			if wanted, coded, guide = false, false, guide && token.Name.Local != "rPh"; token.Name.Local == element {
				c.text = string(text)
				return c, nil
			}
		}
		if err != nil {
			return c, err
		}
	}
}

func (b *book) loadStrings(d *xml.Decoder) error {
	for {
		token, err := d.RawToken()
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "si" {
			var in content
			if in, err = contentOf(d, "si"); err != nil {
				return err
			}
			b.strings = append(b.strings, unescaped(in.text))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// escapes matches how a workbook spells the characters that XML cannot have, in units of UTF-16.
var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern allows only these digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
