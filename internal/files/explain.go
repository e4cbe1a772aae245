package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Explain turns an error that DuckDB raised while a query scanned files into a short one that names the file and the
// line. It returns any other error as it is.
//
// A probe has met most faults already. What is left is a file that changed since, a damaged page of a Parquet file,
// and most JSON objects with one key twice.
func Explain(err error, scanned []*source.File) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	var parquet []string
	for _, f := range scanned {
		for _, part := range f.Parts {
			for _, path := range part.Paths {
				if namesFile(err, part.Decoded+path) {
					part.Paths = []string{path}
					return explainIn(err, f.Format, part)
				}
				if f.Format == source.Parquet && !slices.Contains(parquet, shown(path)) && len(parquet) < 100 {
					parquet = append(parquet, shown(path))
				}
			}
		}
	}
	if len(parquet) > 0 && damagedParquet.MatchString(gist(err)) {
		return errors.New(some(parquet) + ": the Parquet data is damaged: " + gist(err))
	}
	return err
}

// damagedParquet matches the errors of the Parquet reader that name no file.
var damagedParquet = regexp.MustCompile(`^(TProtocolException|don't know what type|Out of buffer|Parquet file is likely corrupted|\w+ [Dd]ecompression fail)`)

func explainIn(err error, format source.Format, part source.Part) error {
	ctx, path := context.Background(), part.Paths[0]
	if _, statErr := os.Stat(path); errors.Is(statErr, fs.ErrNotExist) {
		return missing(disk.Local{}.View(ctx), path)
	}
	switch format {
	case source.CSV:
		width := len(slices.DeleteFunc(slices.Clone(part.Columns), func(s source.Stored) bool { return s.Form == source.InPath }))
		if part.CSV.Escape != `\` {
			if _, fault := inspectCSV(ctx, part, width, err.Error()); fault != nil {
				return fault
			}
		}
		return explainByDuckDB(err, part)
	case source.JSON:
		return explainJSON(ctx, err, part)
	default:
		return faultAt(path, 0, "%s: %s", notParquet, gist(err))
	}
}

// namesFile reports whether a reader's error is about a file. The SQL that DuckDB quotes after "LINE" names them all.
func namesFile(err error, path string) bool {
	message, _, _ := strings.Cut(err.Error(), "\nLINE ")
	return strings.Contains(message, `"`+path+`"`) || strings.Contains(message, "'"+path+"'") ||
		strings.Contains(message, "file = "+path+"\n")
}

// aboutInput reports whether an error is DuckDB's verdict on a file, and not a lack of memory or an interrupt.
func aboutInput(err error) bool {
	var e *duckdb.Error
	return errors.As(err, &e) && e.Type != duckdb.ErrorTypeOutOfMemory && e.Type != duckdb.ErrorTypeInterrupt
}

var errorKind = regexp.MustCompile(`^[A-Z][A-Za-z ]* Error: `)

// gist is the line of a DuckDB error that says what is wrong, without its advice on options that users do not have.
func gist(err error) string {
	lines := strings.Split(errorKind.ReplaceAllString(err.Error(), ""), "\n")
	gist := lines[0]
	if csvErrorLine.MatchString(gist) {
		// The row comes next, on any number of lines, and then the reason.
		end := slices.IndexFunc(lines, func(line string) bool {
			return strings.HasPrefix(line, "Possible") || strings.HasPrefix(line, "Column ")
		})
		for end--; end > 0 && strings.TrimSpace(lines[end]) == ""; end-- {
		}
		gist = lines[max(0, end)]
	}
	return strings.TrimRight(clipped(gist, 300), ". ")
}
