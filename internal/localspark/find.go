package localspark

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

// Installation is a Spark and the Java that runs it.
type Installation struct {
	Home     string
	JavaHome string // empty to take java from PATH
}

// Oldest is the first version of Spark with all that Wherefore relies on.
const Oldest = "4.1"

var minorVersion = regexp.MustCompile(`^\d+\.\d+`)

// RecentEnough reports whether a version such as "4.1.0-vendor-2" is Oldest or later.
func RecentEnough(version string) bool {
	return semver.Compare("v"+minorVersion.FindString(version), "v"+Oldest) >= 0
}

const howToGet = "install it with `micromamba install -c conda-forge pyspark=4.1 openjdk=21` (or conda), " +
	"or with `pip install pyspark` and Java 21, or set SPARK_HOME to a Spark " + Oldest

// ErrNoSpark says that there is no Spark to start.
var ErrNoSpark = errors.New("no Spark was found; " + howToGet)

// Find looks for Spark in SPARK_HOME, then for the pyspark package of a Python on PATH, then for a spark-submit there.
func Find() (Installation, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if !isSpark(home) {
			return Installation{}, fmt.Errorf("SPARK_HOME is %q, which has no bin/spark-class and jars; unset it, or %s", home, howToGet)
		}
		return At(home)
	}
	for _, python := range []string{"python3", "python"} {
		// Isolated, so that no file in the working folder is imported.
		out, _ := exec.Command(python, "-c", "import sys; sys.path[:] = filter(None, sys.path); "+
			"import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])").Output()
		if home := strings.TrimSpace(string(out)); home != "" && isSpark(home) {
			return At(home)
		}
	}
	if submit, err := exec.LookPath("spark-submit"); err == nil {
		submit, _ = filepath.EvalSymlinks(submit) // LookPath has just followed them
		root := filepath.Dir(filepath.Dir(submit))
		for _, home := range append([]string{root}, InEnvironment(root)...) {
			if isSpark(home) {
				return At(home)
			}
		}
	}
	return Installation{}, ErrNoSpark
}

// InEnvironment lists the folders of pyspark in a Python or conda environment.
func InEnvironment(prefix string) []string {
	var homes []string
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib")) // without the folder there are none
	for _, e := range entries {
		if home := filepath.Join(prefix, "lib", e.Name(), "site-packages", "pyspark"); isSpark(home) {
			homes = append(homes, home)
		}
	}
	return homes
}

func isSpark(home string) bool {
	_, noScript := os.Stat(filepath.Join(home, "bin", "spark-class"))
	_, noJars := os.Stat(filepath.Join(home, "jars"))
	return noScript == nil && noJars == nil
}

var connectJar = regexp.MustCompile(`^spark-connect_[\d.]+-(\d+\.\d+)\.`)

// At checks the Spark in a folder, and finds its Java: that of its own conda environment, which need not be active, or
// else the user's.
func At(home string) (Installation, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return Installation{}, err
	}
	jars, err := os.ReadDir(filepath.Join(home, "jars"))
	if err != nil {
		return Installation{}, err
	}
	version := ""
	for _, jar := range jars {
		if m := connectJar.FindStringSubmatch(jar.Name()); m != nil {
			version = m[1]
		}
	}
	if !RecentEnough(version) {
		return Installation{}, fmt.Errorf("the Spark in %s is older than version %s, or lacks the Connect server; %s", home, Oldest, howToGet)
	}
	for _, javaHome := range []string{filepath.Join(home, "..", "..", "..", "jvm"), os.Getenv("JAVA_HOME")} {
		if _, err := os.Stat(filepath.Join(javaHome, "bin", "java")); javaHome != "" && err == nil {
			return Installation{Home: home, JavaHome: javaHome}, nil
		}
	}
	if _, err := exec.LookPath("java"); err != nil {
		return Installation{}, errors.New("there is no Java for Spark in JAVA_HOME or on PATH; " +
			"install it with `micromamba install -c conda-forge openjdk=21`, or from your system's packages")
	}
	return Installation{Home: home}, nil
}
