// Generate compiles the Java sources of package storage into storage.jar, against the Spark and with the Java that
// `cluster.Start` would use. The jar also holds the sources, so that a test can tell when it is stale.
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() (err error) {
	spark, err := localspark.Find()
	if err != nil {
		return err
	}
	classes, err := os.MkdirTemp("", "wherefore-classes-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(classes)) }()
	sources, _ := filepath.Glob("java/*.java") // the pattern is well formed
	javac := exec.Command(filepath.Join(spark.JavaHome, "bin", "javac"), "--release", "17", "-proc:none", "-nowarn",
		"-cp", filepath.Join(spark.Home, "jars", "*"), "-d", classes)
	javac.Args = append(javac.Args, sources...)
	if said, err := javac.CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, said)
	}

	const folder = "wherefore/storage"
	compiled, err := filepath.Glob(filepath.Join(classes, folder, "*.class"))
	if err != nil {
		return err
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	for _, file := range append(compiled, sources...) {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		entry, err := archive.Create(path.Join(folder, filepath.Base(file)))
		if err != nil {
			return err
		}
		if _, err := entry.Write(content); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.SetComment("Generated from the sources within by `go generate`. DO NOT EDIT."), archive.Close()); err != nil {
		return err
	}
	return os.WriteFile("storage.jar", jar.Bytes(), 0o644)
}
