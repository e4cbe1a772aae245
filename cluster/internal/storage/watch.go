package storage

import (
	"context"
	"errors"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
)

// Watch returns a condition that always holds, but ends a task that has been cancelled. It is here because it is in the jar.
// It is empty on a cluster that takes no jar, where queries of Go rows still run.
func Watch(ctx context.Context, s *connect.Session) (string, error) {
	const name = "wherefore_wanted"
	err := s.Artifact(ctx, jarName, jar)
	if err == nil {
		err = s.Once(ctx, name, connect.Message{"register_function": connect.Message{
			"function_name": name, "deterministic": true,
			"java_udf": connect.Message{"class_name": "wherefore.storage.Wanted", "output_type": connect.Message{"boolean": connect.Message{}}},
		}})
	}
	if _, refused := errors.AsType[*connect.Failure](err); refused {
		return "", nil
	}
	return name + "()", err
}
