package notebooks

// This file is a kernel whose display package is a probe of the sink. The test binary serves it when Jupyter starts it.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/kernel"
)

const probeName = "probe"

// installProbe registers the probe beside the real kernel.
func installProbe(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	spec, err := json.Marshal(map[string]any{"argv": []string{self, probeName, "{connection_file}"}, "display_name": probeName, "language": "go"})
	require.NoError(t, err)
	folder := filepath.Join(prefix, "share", "jupyter", "kernels", probeName)
	require.NoError(t, os.MkdirAll(folder, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "kernel.json"), spec, 0o644))
}

func serveProbe(connectionFile string) error {
	sink.Renderer = func(ctx context.Context, script any) (sink.Output, error) {
		for action := range strings.FieldsSeq(fmt.Sprint(script)) {
			if err := act(ctx, action); err != nil {
				return sink.Output{}, err
			}
		}
		return sink.Output{}, nil
	}
	return kernel.Serve(context.Background(), connectionFile)
}

// echo does the action that a message names, and then sends the name back.
func echo(ctx context.Context, comm sink.Comm, data json.RawMessage) error {
	var asked struct{ Do string }
	if err := json.Unmarshal(data, &asked); err != nil {
		return err
	}
	if err := act(ctx, asked.Do); err != nil {
		return err
	}
	return comm.Send(map[string]any{"done": asked.Do})
}

func act(ctx context.Context, action string) (err error) {
	n := sink.Live()
	verb, text, _ := strings.Cut(action, ":")
	plain := map[string]string{"text/plain": text}
	switch verb {
	case "print":
		fmt.Println(text)
	case "show":
		n.Show(sink.Output{Data: plain, ID: "shown"})
	case "update":
		n.Update(sink.Output{Data: plain, ID: "shown"})
	case "rich":
		n.Show(sink.Output{Data: map[string]string{"application/vnd.probe+json": `{"n": 1}`, "image/png": "AAAA"}})
	case "open":
		_, err = n.OpenComm(sink.Opening{ID: text, Target: "page", Data: map[string]any{"n": 1}, Metadata: map[string]any{"version": "2"}}, echo)
	case "work": // until a file exists, which it removes
		defer progress.Step(ctx, "Working")()
		for os.Remove(text) != nil && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	case "block":
		fmt.Print("blocked")
		<-ctx.Done()
		err = ctx.Err()
	case "fail":
		err = errors.New(text)
	case "panic":
		panic(text)
	}
	return err
}
