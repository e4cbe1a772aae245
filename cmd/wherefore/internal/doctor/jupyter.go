package doctor

// This file checks Jupyter and the tools around it.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/papermill"
)

var errNoJupyter = errors.New("needs Jupyter first")

func howToGet(packages string) string {
	return fmt.Sprintf("run `micromamba install -c conda-forge %s` or `pip install %[1]s`", packages)
}

func askJupyter(ctx context.Context, args ...string) ([]byte, error) {
	if _, err := exec.LookPath("jupyter"); err != nil {
		return nil, errNoJupyter
	}
	return output(ctx, "jupyter", args...)
}

func decodeJupyter(ctx context.Context, answer any, args ...string) error {
	out, err := askJupyter(ctx, append(args, "--json")...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, answer); err != nil {
		return fmt.Errorf("the answer of `jupyter %s`: %w", args[0], err)
	}
	return nil
}

func jupyter(context.Context) (string, error) {
	path, err := exec.LookPath("jupyter")
	if err != nil {
		return "", errors.New("there is no jupyter on PATH; activate its environment, or " + howToGet("jupyterlab jupyterlab_widgets"))
	}
	return path, nil
}

// application returns a probe for a subcommand of Jupyter, of at least some major version.
func application(subcommand, pkg string, oldest int) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		version, err := askJupyter(ctx, subcommand, "--version")
		if errors.Is(err, errNoJupyter) {
			return "", err
		} else if err != nil {
			return "", fmt.Errorf("%w; %s", err, howToGet(pkg))
		}
		var major int
		if _, err := fmt.Sscanf(string(version), "%d.", &major); err != nil || major < oldest {
			return "", fmt.Errorf("its version is %q; %s", version, howToGet(fmt.Sprintf("'%s>=%d'", pkg, oldest)))
		}
		return string(version), nil
	}
}

type registration struct {
	Folder string `json:"resource_dir"`
	Spec   struct{ Argv []string }
}

// registered asks Jupyter which kernelspec it would use, since one can hide another.
func registered(ctx context.Context) (registration, error) {
	var list struct{ Kernelspecs map[string]registration }
	err := decodeJupyter(ctx, &list, "kernelspec", "list")
	return list.Kernelspecs["wherefore"], err
}

// Hiding returns the folder of the kernelspec that the Jupyter on PATH would use in place of one, if there is such.
func Hiding(ctx context.Context, folder string) string {
	if entry, err := registered(ctx); err == nil && !sameFile(entry.Folder, folder) {
		return entry.Folder
	}
	return ""
}

func kernelspec(ctx context.Context) (string, error) {
	entry, err := registered(ctx)
	if err != nil {
		return "", err
	}
	if len(entry.Spec.Argv) == 0 {
		return "", errors.New("it is not registered with this Jupyter; run `wherefore install`")
	}
	binary, err := exec.LookPath(entry.Spec.Argv[0])
	if err != nil {
		return "", fmt.Errorf("%s starts %s, which is gone or cannot be run; run `wherefore install` again", entry.Folder, entry.Spec.Argv[0])
	}
	if self, err := os.Executable(); err == nil && !sameFile(self, binary) {
		if sameFile(filepath.Dir(binary), entry.Folder) {
			return entry.Folder + ", made by `wherefore build`; build it again after an upgrade", nil
		}
		return fmt.Sprintf("%s, but it starts %s and not this binary; `wherefore install` changes that", entry.Folder, binary), nil
	}
	return entry.Folder, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func widgets(ctx context.Context) (string, error) {
	var paths struct{ Data []string }
	if err := decodeJupyter(ctx, &paths, "--paths"); err != nil {
		return "", err
	}
	for _, data := range paths.Data {
		extension := filepath.Join(data, "labextensions", "@jupyter-widgets", "jupyterlab-manager")
		if _, err := os.Stat(extension); err == nil {
			return extension, nil
		}
	}
	return "", errors.New("JupyterLab has no extension for widgets; " + howToGet("jupyterlab_widgets"))
}

func translator(ctx context.Context) (string, error) {
	knows, err := papermill.KnowsGo(ctx)
	if err == nil && !knows {
		err = errors.New("it has no translator for Go; run `wherefore install --papermill`")
	}
	return "has the translator for Go", err
}
