package kernel

// This file runs %cd and %env, which act on the kernel's process.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func changeFolder(folder string) error {
	before, _ := os.Getwd() // it fails for a folder that has been removed, which can still be left
	folder = unquote(folder)
	switch {
	case folder == "":
		folder = "."
	case folder == "-":
		if folder = os.Getenv("OLDPWD"); folder == "" {
			return errors.New("there is no earlier folder")
		}
	case folder == "~" || strings.HasPrefix(folder, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		folder = filepath.Join(home, folder[1:])
	}
	if err := os.Chdir(folder); err != nil {
		return err
	}
	now, err := os.Getwd()
	if err != nil {
		return err
	}
	fmt.Println(now)
	if now == before {
		return nil
	}
	return errors.Join(os.Setenv("OLDPWD", before), os.Setenv("PWD", now))
}

// unquote removes one pair of quotes around a whole argument.
func unquote(arg string) string {
	if n := len(arg); n >= 2 && (arg[0] == '"' || arg[0] == '\'') && arg[n-1] == arg[0] {
		return arg[1 : n-1]
	}
	return arg
}

var (
	setting = regexp.MustCompile(`^([^\s=]+)(\s*=\s*|\s+)?(.*)$`)
	// harmless matches the names whose values a listing shows. No rule could tell which of the others hold a secret, and
	// the listing stays in a saved notebook.
	harmless = regexp.MustCompile(`^(PATH|HOME|USER|LOGNAME|SHELL|TERM|PWD|OLDPWD|TMPDIR|TZ|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|NUMERIC|TIME)|` +
		`GOMEMLIMIT|GOMAXPROCS|JAVA_HOME|SPARK_HOME|CONDA_PREFIX|VIRTUAL_ENV|JUPYTER_(PATH|RUNTIME_DIR))$`)
)

func environment(args string) error {
	if args == "" {
		for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
			if name, _, _ := strings.Cut(entry, "="); !harmless.MatchString(name) {
				entry = name + "=<hidden>"
			}
			fmt.Println(entry)
		}
		return nil
	}
	match := setting.FindStringSubmatch(args)
	if match == nil {
		return errors.New("write %env NAME or %env NAME=value")
	}
	if match[2] != "" {
		return os.Setenv(match[1], unquote(match[3]))
	}
	value, ok := os.LookupEnv(match[1])
	if !ok {
		return fmt.Errorf("%s is not set", match[1])
	}
	fmt.Println(value)
	return nil
}
