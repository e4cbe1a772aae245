package database_test

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

const writerVariable = "WHEREFORE_TEST_WRITER"

// TestMain is also the second process, which runs a script on a file and holds that until its input ends.
func TestMain(m *testing.M) {
	if driver := os.Getenv(writerVariable); driver != "" {
		db, err := sql.Open(driver, os.Args[1])
		if err == nil {
			_, err = db.Exec(os.Args[2])
		}
		fmt.Printf("%q\n", fmt.Sprint(err))
		_, _ = io.Copy(io.Discard, os.Stdin)
		if db != nil {
			_ = db.Close()
		}
		return
	}
	os.Exit(m.Run())
}

// holding has another process run a script on a file, and keep it open until release is called.
func holding(t *testing.T, driver, path, script string) (release func()) {
	t.Helper()
	writer := exec.Command(os.Args[0], path, script)
	writer.Env = append(os.Environ(), writerVariable+"="+driver)
	in, err := writer.StdinPipe()
	require.NoError(t, err)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	outcome, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, `"<nil>"`, strings.TrimSpace(outcome))
	return func() {
		require.NoError(t, in.Close())
		require.NoError(t, writer.Wait())
	}
}

// write runs a script on a file in this process.
func write(t *testing.T, driver, path, script string) string {
	t.Helper()
	db, err := sql.Open(driver, path)
	require.NoError(t, err)
	_, err = db.Exec(script)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return path
}

// attached returns a session with some databases, each a name and a target.
func attached(t *testing.T, databases ...string) *engine.Session {
	t.Helper()
	db := testengine.Embedded(t)
	for i := 0; i < len(databases); i += 2 {
		require.NoError(t, db.Attach(t.Context(), databases[i], databases[i+1]))
	}
	return db
}

// rows spells a frame's values, with a comma between columns and a semicolon between rows.
func rows(t *testing.T, f *engine.Frame) string {
	t.Helper()
	schema, err := f.Schema(t.Context())
	require.NoError(t, err)
	all, err := f.Collect(t.Context())
	require.NoError(t, err)
	var lines []string
	for _, row := range all {
		var cells []string
		for _, c := range schema.Columns {
			cells = append(cells, fmt.Sprint(row[c.Name]))
		}
		lines = append(lines, strings.Join(cells, ", "))
	}
	return strings.Join(lines, "; ")
}

func failure(t *testing.T, f *engine.Frame) string {
	t.Helper()
	_, err := f.Collect(t.Context())
	require.Error(t, err)
	return err.Error()
}
