// Package kernelspec registers the kernel with Jupyter. There is one file.
package kernelspec

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

const name = "wherefore"

// Install writes a kernelspec for the running binary, and returns its folder. It goes under an installation prefix, or,
// if that is empty, in the user's own Jupyter data.
func Install(prefix string) (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(filepath.Base(filepath.Dir(filepath.Dir(filepath.Dir(binary)))), "go-build") {
		return "", errors.New("`go run` does not keep its binary; use `go install` or `go build` first")
	}
	folder, err := Folder(prefix)
	if err != nil {
		return "", err
	}
	return folder, Register(folder, binary)
}

// Register writes the kernelspec of a binary into its folder.
func Register(folder, binary string) error {
	spec, err := json.MarshalIndent(map[string]any{
		"argv":           []string{binary, "kernel", "{connection_file}"},
		"display_name":   "Go (Wherefore)",
		"language":       "go",
		"interrupt_mode": "signal", // which reaches the commands that a cell has started too
	}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return atomicwriter.WriteFile(filepath.Join(folder, "kernel.json"), append(spec, '\n'), 0o644)
}

// Uninstall removes the kernelspec that Install wrote for the same prefix, and returns its folder. If there is none, the
// error is fs.ErrNotExist.
func Uninstall(prefix string) (string, error) {
	folder, err := Folder(prefix)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(folder); err != nil {
		return folder, err
	}
	return folder, os.RemoveAll(folder)
}

// Folder returns the absolute path of the kernelspec under a prefix.
func Folder(prefix string) (string, error) {
	if prefix != "" {
		return filepath.Abs(filepath.Join(prefix, "share", "jupyter", "kernels", name))
	}
	data, err := userData()
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(data, "kernels", name))
}

func userData() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), nil
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}

// SysPrefix returns the prefix of the Python environment on PATH, which is what Jupyter means by --sys-prefix.
func SysPrefix() (string, error) {
	for _, python := range []string{"python3", "python"} {
		if out, err := exec.Command(python, "-c", "import sys; print(sys.prefix)").Output(); err == nil {
			return strings.TrimSpace(string(out)), nil
		}
	}
	return "", errors.New("--sys-prefix needs Python on PATH; activate Jupyter's environment, or use --prefix")
}
