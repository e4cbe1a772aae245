//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// wherefore runs the command in this process, and returns what it printed and then its error.
func wherefore(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

// script writes a program that stands in for a tool.
func script(t *testing.T, path, body string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
}

func TestHelpAndVersion(t *testing.T) {
	for arg, want := range map[string]string{"--help": "(?s)check.*doctor.*install.*uninstall", "--version": `^wherefore \S+ go`, "version": `^wherefore \S+ go`} {
		out, err := wherefore(t, arg)
		require.NoError(t, err)
		assert.Regexp(t, want, out)
	}
}

func TestMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"bin/jupyter", "a/n.ipynb", "b/n.ipynb"} {
		script(t, name, "exit 1")
	}
	bin, err := filepath.Abs("bin")
	require.NoError(t, err)
	t.Setenv("PATH", bin)
	for line, want := range map[string]string{
		"instal":                         "Did you mean this?",
		"install --usr":                  "unknown flag: --usr; see `wherefore install --help`",
		"install --prefix=":              "--prefix is empty",
		"install --prefix=p --papermill": "there is no papermill on PATH",
		"uninstall --prefix=p":           "there is no kernelspec in",
		"build":                          "name a module with --with",
		"build --with ./a":               "write MODULE=FOLDER",
		"build log/slog":                 "as in --with log/slog",
		"build --with -x":                "is not an import path",
		"build --with example.com/a=a":   "must be the root of a module",
		"check":                          "name a notebook",
		"check absent.ipynb":             "absent.ipynb: no such file",
		"check bin":                      "there is no .ipynb file directly in bin",
		"check a --timeout=-1s":          "--timeout is negative",
		"check a b --html=h":             "would both be written as h/n.html",
		"check a":                        "FAIL  a/n.ipynb\nnot a notebook",
	} {
		out, err := wherefore(t, strings.Fields(line)...)
		require.Error(t, err, line)
		assert.Contains(t, out+err.Error(), want)
	}
}

func TestDoctor(t *testing.T) {
	spark, bin := testengine.Installation(t), t.TempDir()
	for name, value := range map[string]string{"PATH": bin, "SPARK_HOME": "", "JAVA_HOME": "", "WHEREFORE_REMOTE": ""} {
		t.Setenv(name, value)
	}
	says := func(lines ...string) error {
		t.Helper()
		out, err := wherefore(t, "doctor")
		for _, line := range lines {
			assert.Regexp(t, "(?m)^"+line, out)
		}
		return err
	}
	assert.EqualError(t, says("MISSING +Jupyter .*install jupyterlab", "ok +DuckDB", "optional +Spark .*no Spark was found; install it"),
		"notebooks cannot run without: Jupyter, kernel")

	jupyter := func(kernelspecs string) {
		script(t, filepath.Join(bin, "jupyter"), `case $1 in
			lab) echo 3.6.0;;
			kernelspec) echo '{"kernelspecs": {`+kernelspecs+`}}';;
			--paths) echo '{"data": []}';;
			*) echo "no command $1" >&2; exit 1;;
		esac`)
	}
	jupyter("")
	assert.Error(t, says("MISSING +kernel .*not registered.*wherefore install", `optional +JupyterLab .*"3.6.0".*jupyterlab>=4`,
		"optional +widgets .*install jupyterlab_widgets", "optional +nbconvert .*no command nbconvert; run"))
	jupyter(`"wherefore": {"spec": {"argv": ["` + bin + `/moved"]}}`)
	assert.Error(t, says("MISSING +kernel .*moved, which is gone"))
	script(t, filepath.Join(bin, "moved"), "")
	assert.NoError(t, says("ok +kernel .*moved and not this binary"))

	t.Setenv("WHEREFORE_REMOTE", "no URL")
	assert.Error(t, says("MISSING +cluster .*unset WHEREFORE_REMOTE"))
	t.Setenv("WHEREFORE_REMOTE", "")

	old := t.TempDir()
	for _, name := range []string{"bin/spark-class", "jars/spark-connect_2.13-4.1.0.jar"} {
		script(t, filepath.Join(old, name), "")
	}
	script(t, filepath.Join(bin, "java"), `echo 'openjdk version "1.8.0_402"' >&2`)
	t.Setenv("SPARK_HOME", old)
	assert.NoError(t, says("optional +Spark .*is Java 8, and Spark needs 17"))

	// The image's second target leaves SPARK_HOME unset, and puts a conda environment on PATH.
	t.Setenv("SPARK_HOME", "")
	if submit := filepath.Join(spark.Home, "..", "..", "..", "..", "bin", "spark-submit"); strings.HasSuffix(spark.JavaHome, "jvm") {
		require.NoError(t, os.Symlink(submit, filepath.Join(bin, "spark-submit")))
		assert.NoError(t, says(`ok +Spark .*pyspark, with Java \d\d`))
	}
}
