package files

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// The bytes at each end of a file that its layout is judged by.
const (
	HeadBytes = 256 << 10
	TailBytes = 64 << 10
)

// Ends is the start and the end of a CSV or JSON file that is known to be whole.
type Ends struct {
	Path        string
	Compression source.Compression
	Head, Tail  []byte // HeadBytes and TailBytes of it, uncompressed but not decoded; they may overlap

	start, end []byte // the same, decoded
	encoding   string // a key of charsets
	marked     bool   // the text is not the bytes, since they have a byte order mark or are not UTF-8
	decoded    string // as in a source.Part
}

// otherKinds names files by their first bytes.
var otherKinds = map[string]string{
	"PAR1\x15":         `Parquet; read it with engine.Format("parquet")`,
	"PK\x03\x04":       `a zip archive or an Excel workbook; unpack it, or read it with engine.Format("xlsx")`,
	"\xD0\xCF\x11\xE0": "an old Excel workbook; save it as .xlsx or CSV",
	"\xFD7zXZ":         "compressed with xz; unpack it, or compress it with gzip or zstd",
	"BZh91AY":          "compressed with bzip2; unpack it, or compress it with gzip or zstd",

	"version https://git-lfs": "a Git LFS pointer; fetch the data with git lfs pull",
}

// peek reads both ends of a file. It goes through all of a compressed one, since DuckDB takes a stream that was
// cut short for a shorter file.
func peek(ctx context.Context, path string) (Ends, error) {
	f := Ends{Path: path}
	file, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if f.Head, err = io.ReadAll(io.LimitReader(file, HeadBytes)); err != nil {
		return f, err
	}
	if f.Compression = compressionOf(f.Head); f.Compression != source.Uncompressed {
		if err := f.unzip(ctx); err != nil {
			return f, err
		}
	} else {
		size, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return f, err
		}
		if f.Tail, err = io.ReadAll(io.NewSectionReader(file, max(0, size-TailBytes), TailBytes)); err != nil {
			return f, err
		}
	}
	return f, nil
}

// compressionOf tells a file's compression by its first bytes. One that pzstd made starts with a frame to be skipped.
func compressionOf(head []byte) source.Compression {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return source.Gzip
	case bytes.HasPrefix(head, []byte("\x28\xB5\x2F\xFD")), bytes.HasPrefix(head, []byte("\x50\x2A\x4D\x18")):
		return source.Zstd
	default:
		return source.Uncompressed
	}
}

func (f *Ends) unzip(ctx context.Context) error {
	f.Head = nil
	line := 1
	err := readBytes(ctx, f.Path, f.Compression, func(r io.Reader) error {
		chunk := make([]byte, TailBytes)
		for {
			n, err := r.Read(chunk)
			line += bytes.Count(chunk[:n], []byte("\n"))
			f.Head = append(f.Head, chunk[:min(n, HeadBytes-len(f.Head))]...)
			f.Tail = append(f.Tail, chunk[:n]...)
			f.Tail = f.Tail[max(0, len(f.Tail)-TailBytes):]
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return faultAt(f.Path, 0, "zstd's window is over the limit of %d MB; compress the file again without --long", maxZstdWindow>>20)
	} else if err != nil {
		return badCompression(f.Path, line, err.Error())
	}
	return nil
}

// decode finds the text of both ends.
func (f *Ends) decode(asked string) {
	text := func(raw ...[]byte) []byte {
		text, _ := io.ReadAll(decoded(bytes.NewReader(slices.Concat(raw...)), asked)) // memory cannot fail
		return text
	}
	f.start, f.end = text(f.Head), text(f.Tail)
	if len(f.Tail) == TailBytes {
		mark := f.Head[:4] // if there is one; these are whole units of any encoding
		f.end = bytes.TrimPrefix(text(mark, f.Tail), text(mark))
	}
	f.encoding, f.marked = asked, !bytes.Equal(f.Head, f.start)
	if asked == "utf-8" && !bytes.HasSuffix(f.Head, f.start) {
		f.encoding = "utf-16"
	}
}

// blank reports whether the file holds nothing but white space.
func (f Ends) blank() bool { return len(f.Head) < HeadBytes && len(bytes.TrimSpace(f.start)) == 0 }

// maxZstdWindow is the most that either engine's decoder allows.
const maxZstdWindow = 128 << 20

// readBytes gives read the content of a file, uncompressed.
func readBytes(ctx context.Context, path string, compression source.Compression, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()                                          //nolint:errcheck // it was only read
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // which fails the next read
	var r io.Reader = bufio.NewReaderSize(file, TailBytes)
	switch compression {
	case source.Gzip:
		if r, err = gzip.NewReader(r); err != nil {
			return err
		}
	case source.Zstd:
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		r = decoder
	case source.Uncompressed:
	}
	return read(r)
}

// readText gives read the text of a file, uncompressed and decoded.
func readText(ctx context.Context, path string, compression source.Compression, encoding string, read func(io.Reader) error) error {
	return readBytes(ctx, path, compression, func(r io.Reader) error { return read(decoded(r, encoding)) })
}

// charsets has the encodings. UTF-8 is left as it is, so that invalid bytes can be found.
var charsets = map[string]encoding.Encoding{
	"utf-8":        encoding.Nop,
	"windows-1252": charmap.Windows1252,
	"utf-16":       unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf-16be":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// decoded turns bytes into UTF-8. A byte order mark is dropped, and overrules the encoding.
func decoded(r io.Reader, encoding string) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(charsets[encoding].NewDecoder()))
}

// lineFeeds turns a carriage return that ends a line on its own into a line feed.
type lineFeeds struct {
	in *bufio.Reader
}

func withLineFeeds(r io.Reader) io.Reader { return lineFeeds{bufio.NewReader(r)} }

func (l lineFeeds) Read(p []byte) (int, error) {
	n, err := l.in.Read(p)
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		next := rest[i+1:]
		if len(next) == 0 {
			next, _ = l.in.Peek(1) // an error comes back from the next Read
		}
		if len(next) == 0 || next[0] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

// firstLine returns the number of the first line of a file that match accepts, or 0.
func firstLine(ctx context.Context, path string, compression source.Compression, encoding string, match func([]byte) bool) int {
	found := 0
	// This only adds a line to a message, so a file that cannot be read has none.
	_ = readText(ctx, path, compression, encoding, func(r io.Reader) error {
		lines := bufio.NewScanner(withLineFeeds(r))
		lines.Buffer(nil, maxRecordBytes)
		for n := 1; lines.Scan(); n++ {
			if match(lines.Bytes()) {
				found = n
				break
			}
		}
		return lines.Err()
	})
	return found
}

// eachTextFile visits the files that are not empty, of which there must be one.
func (p *probe) eachTextFile(ctx context.Context, visit func(Ends) error) error {
	var empty []string
	err := p.reader.ends(ctx, p.found.files, func(f Ends) (err error) {
		for start, kind := range otherKinds {
			if bytes.HasPrefix(f.Head, []byte(start)) {
				return faultAt(f.Path, 0, "the file is %s", kind)
			}
		}
		if f.decode(p.asked.Encoding); f.blank() {
			empty = append(empty, filepath.Base(f.Path))
			return nil
		}
		if f.decoded, err = p.reader.decode(ctx, f); err != nil {
			return err
		}
		return visit(f)
	})
	if err != nil {
		return err
	}
	if len(empty) == len(p.found.files) {
		return faultAt(p.found.files[0], 0, "the file is empty, so it has no columns")
	}
	if len(empty) > 0 {
		p.notes.add("passed over empty files: %s", some(empty))
	}
	return nil
}
