package doctor

// This file checks the engines that run queries.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

const remoteVariable = "WHEREFORE_REMOTE"

// oldestJava is the first that Spark 4 runs on.
const oldestJava = 17

func embedded(ctx context.Context) (string, error) {
	db, err := engine.Open()
	if err != nil {
		return "", err
	}
	return "built in, and ran a query", tryQuery(ctx, db)
}

func remote(ctx context.Context) (string, error) {
	db, err := cluster.Connect(ctx, os.Getenv(remoteVariable))
	if err == nil {
		err = tryQuery(ctx, db)
	}
	if err != nil {
		return "", fmt.Errorf("%w; correct or unset %s", err, remoteVariable)
	}
	return "the one in " + remoteVariable + " ran a query", nil
}

// tryQuery closes the session afterwards.
func tryQuery(ctx context.Context, db *engine.Session) error {
	_, err := db.SQL("SELECT 1 AS n", nil).Collect(ctx)
	return errors.Join(err, db.Close())
}

// javaVersion finds the major version, which up to Java 8 follows "1.".
var javaVersion = regexp.MustCompile(`version "(?:1\.)?(\d+)`)

// spark does not start one.
func spark(ctx context.Context) (string, error) {
	found, err := localspark.Find()
	if err != nil {
		return "", err
	}
	java := "java"
	if found.JavaHome != "" {
		java = filepath.Join(found.JavaHome, "bin", "java")
	}
	const advice = "run `micromamba install -c conda-forge openjdk=21`, or set JAVA_HOME"
	said, err := exec.CommandContext(ctx, java, "-version").CombinedOutput()
	match := javaVersion.FindSubmatch(said)
	if err != nil || match == nil {
		return "", fmt.Errorf("`%s -version` gives no version; %s", java, advice)
	}
	if major, _ := strconv.Atoi(string(match[1])); major < oldestJava { // the pattern allows only digits
		return "", fmt.Errorf("%s is Java %d, and Spark needs %d or later; %s", java, major, oldestJava, advice)
	}
	return fmt.Sprintf("%s, with Java %s", found.Home, match[1]), nil
}
