package storage

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
)

var patternMark = regexp.MustCompile(`[\\*?\[\]{}]`)

// parquetRelation reads exactly the part's files, and takes no columns from their folders.
func parquetRelation(part source.Part) connect.Message {
	literal := make([]string, len(part.Paths))
	for i, p := range part.Paths {
		host, rest := disk.Split(p)
		literal[i] = host + patternMark.ReplaceAllString(rest, `\$0`)
	}
	read := connect.Message{"read": connect.Message{"data_source": connect.Message{
		"format": "parquet", "schema": sparksql.PartColumns(source.Parquet, part), "paths": literal,
		"options": connect.Message{
			"recursiveFileLookup": "true", "ignoreCorruptFiles": "false", "ignoreMissingFiles": "false",
			"datetimeRebaseMode": "CORRECTED", "int96RebaseMode": "CORRECTED",
		},
	}}}
	return connect.Select(read, sparksql.ParquetItems(part)...)
}

// passedOver matches the names of files that Spark's Parquet reader leaves out in silence, even if it is given them.
var passedOver = regexp.MustCompile(`(?s)^(\..*|_[^=]*|_metadata.*|_common_metadata.*|.*\._COPYING_)$`)

// checkReadable refuses Parquet files that Spark would pass over or cannot open.
func checkReadable(f *source.File) error {
	for _, p := range f.Paths() {
		if name := path.Base(p); f.Format == source.Parquet && (passedOver.MatchString(name) || strings.Contains(name, ":")) {
			return fmt.Errorf("on a cluster, the name of a Parquet file cannot start with a dot or an underscore, "+
				"end in ._COPYING_ or have a colon; rename %s", p)
		}
	}
	return nil
}

func damaged(path, reason string) error {
	return &files.Fault{Kind: "parquet", Path: path, Text: reason}
}

var failedFile = regexp.MustCompile(`Encountered error while reading file (\S+)\. (.*?)(?:\.? SQLSTATE|\n|$)`)

// explainParquet names the file on which Spark's reader failed.
func explainParquet(failure *connect.Failure) error {
	m := failedFile.FindStringSubmatch(failure.Detail)
	if m == nil {
		return failure
	}
	file, err := url.PathUnescape(strings.TrimPrefix(m[1], "file://"))
	switch {
	case err != nil:
		return failure
	case strings.Contains(failure.Detail, "FAILED_READ_FILE.FILE_NOT_EXIST"):
		return &files.Fault{Kind: "missing", Path: file}
	case strings.Contains(failure.Detail, "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"):
		return &files.Fault{Path: file, Text: m[2]}
	default:
		return &files.Fault{Path: file, Text: "it is damaged, or has an encoding or a type that Spark lacks"}
	}
}
