package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// listing is the files that a path stands for.
type listing struct {
	view    disk.View
	path    string // the user's, made absolute
	root    string // the folder that was searched, or the one that holds a single file
	stem    string
	format  source.Format
	files   []string // absolute, in the order of their names
	sizes   map[string]int64
	ignored []string // names of a folder's other files
	again   []string // further names of the files, below the root
	version version
}

// version changes whenever one of a listing's files does, or their set.
type version [sha256.Size]byte

var (
	extensions = map[string]source.Format{
		".csv": source.CSV, ".tsv": source.CSV, ".tab": source.CSV, ".psv": source.CSV, ".txt": source.CSV,
		".json": source.JSON, ".jsonl": source.JSON, ".ndjson": source.JSON,
		".parquet": source.Parquet, ".parq": source.Parquet, ".pq": source.Parquet,
		".xlsx": source.Excel, ".xlsm": source.Excel, ".xls": source.Excel, ".xlsb": source.Excel, // the last two for their errors
	}

	// These mark folders that keep deleted rows in their data files.
	tableLogs = map[string]string{"_delta_log": "Delta Lake", ".hoodie": "Hudi"}
)

// extension is the one before any ".gz" or ".zst", in lower case.
func extension(path string) string {
	plain, _ := source.CutCompression(path)
	return strings.ToLower(filepath.Ext(plain))
}

// list finds the files at path without opening them. A path that exists is never taken for a pattern.
func list(ctx context.Context, d disk.Disk, path string, format source.Format) (listing, error) {
	abs, err := d.Abs(path)
	if err != nil {
		return listing{}, err
	}
	view := d.View(ctx)
	l := listing{view: view, path: abs, root: disk.Dir(abs), format: format}
	info, err := l.view.Stat(abs)
	switch {
	case err == nil && info.IsDir():
		l.root, l.stem = abs, filepath.Base(abs)
		err = l.folder()
	case err == nil:
		l.files, l.stem = []string{abs}, fileStem(abs)
	case !errors.As(err, new(*fs.PathError)): // the disk is out of reach
	case strings.ContainsAny(path, "*?[{"):
		err = l.match()
	case errors.Is(err, fs.ErrNotExist):
		err = missing(view, abs)
	}
	if err != nil {
		return l, err
	}
	slices.SortFunc(l.files, compareNames)
	l.files = slices.Compact(l.files)
	l.keepOneName()
	if err := l.settleFormat(); err != nil {
		return l, err
	}
	if err := l.stamp(); err != nil {
		return l, err
	}
	return l, l.checkTwins()
}

func fileStem(path string) string {
	name, _ := source.CutCompression(filepath.Base(path))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// hidden reports whether a name is of the kind that tools leave beside data: _SUCCESS, .part-0.crc, ~$locks.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// folder lists the data files in the folder that the user named.
func (l *listing) folder() error {
	if table := abovePartitions(l.root); table != l.root {
		if err := l.plainFolder(table); err != nil {
			return err
		}
	}
	if err := l.walk(l.root); err != nil {
		return err
	}
	return l.keepData()
}

// abovePartitions goes up from folders such as year=2024 to that of their table.
func abovePartitions(folder string) string {
	for folder != disk.Dir(folder) && strings.Contains(filepath.Base(folder), "=") {
		folder = disk.Dir(folder)
	}
	return folder
}

// walk adds the files under a folder. It follows links, other than those that lead back.
func (l *listing) walk(folder string) error {
	if l.loops(folder) {
		return nil
	}
	entries, err := l.view.ReadDir(folder, disk.Deep)
	if err != nil {
		return err
	}
	if err := l.plainFolder(folder); err != nil {
		return err
	}
	for _, e := range entries {
		if hidden(e.Name()) {
			continue
		}
		if err := l.add(disk.Join(folder, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

// plainFolder refuses the folder of a table that has a log.
func (l *listing) plainFolder(folder string) error {
	for log, kind := range tableLogs {
		if _, err := l.view.Stat(disk.Join(folder, log)); err == nil {
			return fmt.Errorf("%s is a %s table, whose files also hold deleted rows; export it to plain Parquet", shown(folder), kind)
		}
	}
	return nil
}

func (l *listing) add(path string) error {
	info, err := l.view.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return l.walk(path)
	}
	l.files = append(l.files, path)
	return nil
}

// keepData drops what else a folder holds, such as a README, or a workbook beside other data.
func (l *listing) keepData() error {
	var data, others []string
	isData := func(path string) bool { return extensions[extension(path)] != "" && extension(path) != ".txt" }
	plain := l.format == "" && slices.ContainsFunc(l.files, func(path string) bool { return isData(path) && extensions[extension(path)] != source.Excel })
	for _, path := range l.files {
		format := extensions[extension(path)]
		if isData(path) && (l.format == "" || format == l.format) && (!plain || format != source.Excel) {
			data = append(data, path)
		} else {
			others = append(others, path)
		}
	}
	if len(l.files) == 0 {
		return fmt.Errorf("the folder %s has no files to read", shown(l.path))
	}
	if len(data) > 0 {
		l.files = data
		for _, path := range others {
			l.ignored = append(l.ignored, filepath.Base(path))
		}
	}
	return nil
}

func (l *listing) settleFormat() error {
	if l.format != "" {
		return nil
	}
	l.format = extensions[extension(l.files[0])]
	for _, path := range l.files {
		switch format := extensions[extension(path)]; format {
		case "":
			return fmt.Errorf(`%s: the extension names no format that can be read; if the file is CSV, JSON, Parquet or a workbook, `+
				`say which with engine.Format("csv"), "json", "parquet" or "xlsx"`, shown(path))
		case l.format:
		default:
			return fmt.Errorf("%s is %s but %s is %s; read one kind, with a pattern such as *%s",
				shown(l.files[0]), formatNames[l.format], shown(path), formatNames[format], filepath.Ext(path))
		}
	}
	return nil
}

func (l *listing) stamp() error {
	hash := sha256.New()
	l.sizes = make(map[string]int64, len(l.files))
	for _, path := range l.files {
		info, err := l.view.Stat(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a pipe or a device, which cannot be read twice; save it to a file", shown(path))
		}
		if filepath.Separator == '/' && strings.Contains(path, `\`) && strings.ContainsAny(path, "*?[") {
			return fmt.Errorf("%s: a path cannot have both a backslash and one of * ? [; rename it", shown(path))
		}
		l.sizes[path] = info.Size()
		fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano(), l.view.Identity(path))
	}
	fmt.Fprintln(hash, l.ignored, l.again)
	hash.Sum(l.version[:0])
	return nil
}

// compareNames orders paths by their text, but runs of digits by their value: part-2 comes before part-10.
func compareNames(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		i, j := len(x)-len(strings.TrimLeft(x, digits)), len(y)-len(strings.TrimLeft(y, digits))
		if i == 0 || j == 0 {
			i, j = 1, 1
		}
		m, n := x[:i], y[:j]
		if strings.Contains(digits, m[:1]) && strings.Contains(digits, n[:1]) {
			m, n = strings.TrimLeft(m, "0"), strings.TrimLeft(n, "0")
		}
		if c := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); c != 0 {
			return c
		}
		x, y = x[i:], y[j:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

const digits = "0123456789"
