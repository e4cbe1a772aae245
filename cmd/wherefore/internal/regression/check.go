// Package regression runs notebooks under nbconvert, and holds their outputs to the saved ones.
//
// Read check.go first, then compare.go.
//
// By default every form of an output is compared: text, HTML and pictures. The diff shows the text if that has changed, and at
// most 60 lines for a cell. A table shows only its first rows, so assert on the rest. The id of an explorer's controls is
// neither compared nor saved. Save with `--save` rather than from JupyterLab, where outputs depend on the order in which cells
// were run.
package regression

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/wherefore-kernel/wherefore/internal/notebook/ipynb"
)

// Options says what Check does with a run.
type Options struct {
	Save    bool          // replace the saved outputs instead of comparing them
	Text    bool          // compare only the plain text
	HTML    string        // a folder for the runs as HTML, or empty
	Timeout time.Duration // for one cell; 0 sets no limit
}

const extension = ".ipynb"

// Check runs notebooks, and those directly inside folders, and reports on each. One that fails does not stop the others,
// and is never saved.
func Check(ctx context.Context, report io.Writer, paths []string, options Options) error {
	notebooks, err := list(paths)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("jupyter"); err != nil {
		return errors.New("there is no jupyter on PATH; `wherefore doctor` says how to get it")
	}
	if options.HTML != "" {
		if err := preparePages(notebooks, options.HTML); err != nil {
			return err
		}
	}
	failed, verdict := 0, "ok"
	if options.Save {
		verdict = "saved"
	}
	for _, path := range notebooks {
		if err := checkOne(ctx, path, options); err != nil {
			failed++
			fmt.Fprintf(report, "FAIL  %s\n%v\n\n", path, err)
		} else {
			fmt.Fprintf(report, "%-5s %s\n", verdict, path)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d notebooks failed", failed, len(notebooks))
	}
	return nil
}

func list(paths []string) (notebooks []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			notebooks = append(notebooks, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(notebooks)
		for _, e := range entries {
			if !e.IsDir() && filepath.Ext(e.Name()) == extension && !strings.HasPrefix(e.Name(), ".") {
				notebooks = append(notebooks, filepath.Join(path, e.Name()))
			}
		}
		if len(notebooks) == before {
			return nil, fmt.Errorf("there is no %s file directly in %s", extension, path)
		}
	}
	return notebooks, nil
}

func preparePages(notebooks []string, folder string) error {
	owners := map[string]string{}
	for _, path := range notebooks {
		page := pageOf(path, folder)
		if other, taken := owners[page]; taken && other != path {
			return fmt.Errorf("%s and %s would both be written as %s; check them with different --html folders", other, path, page)
		}
		owners[page] = path
	}
	return os.MkdirAll(folder, 0o755)
}

func pageOf(path, folder string) string {
	return filepath.Join(folder, strings.TrimSuffix(filepath.Base(path), extension)+".html")
}

func checkOne(ctx context.Context, path string, options Options) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	saved, err := ipynb.Parse(withoutWidgetIDs(content))
	if err != nil {
		return err
	}
	if content, err = execute(ctx, filepath.Dir(path), content, saved.Metadata.Kernelspec.Name, options.Timeout); err != nil {
		return err
	}
	content = withoutWidgetIDs(content)
	fresh, err := ipynb.Parse(content)
	if err != nil {
		return fmt.Errorf("nbconvert's result: %w", err)
	}
	if options.HTML != "" {
		page, err := nbconvert(ctx, filepath.Dir(path), content, "--to=html")
		if err != nil {
			return err
		}
		if err := atomicwriter.WriteFile(pageOf(path, options.HTML), page, 0o644); err != nil {
			return err
		}
	}
	if options.Save {
		return replace(path, content)
	}
	if differences := compare(saved, fresh, options.Text); differences != "" {
		return fmt.Errorf("%sIf the new outputs are right, save them with `wherefore check --save %s`.", differences, path) //nolint:staticcheck // a report, in sentences
	}
	return nil
}

var widgetID = regexp.MustCompile(`("model_id":\s*"wherefore)-[0-9a-f-]+"`)

// withoutWidgetIDs takes out the one thing that differs between runs. What is left names no widget.
func withoutWidgetIDs(notebook []byte) []byte { return widgetID.ReplaceAll(notebook, []byte(`$1"`)) }

// replace gives a file new content in one step, and keeps its permissions and the links to it.
func replace(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, content, info.Mode().Perm())
}
