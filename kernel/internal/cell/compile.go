package cell

// This file is the only one that uses the interpreter.

import (
	"fmt"
	"io"

	"github.com/traefik/yaegi/interp"

	"github.com/wherefore-kernel/wherefore/kernel/internal/rewrite"
)

// compile gives each function of a rewritten cell its body. All state is outside the interpreter, so each cell has a
// new one, and a failure leaves nothing behind.
func (s *Session) compile(code *rewrite.Code) error {
	// The interpreter logs each frame of a panic to Stderr.
	in := interp.New(interp.Options{Stderr: io.Discard})
	if err := in.Use(interp.Exports{rewrite.Package + "/" + rewrite.Package: code.Symbols}); err != nil {
		return err
	}
	if err := eval(in, fmt.Sprintf("import %q", rewrite.Package)); err != nil {
		return err
	}
	// One function at a time, because each frame of a panic walks the whole of the text that it came from.
	for _, body := range code.Bodies {
		if err := eval(in, body.Source); err != nil {
			return s.scope.Errorf(body.Pos, "the interpreter cannot compile this code: %v", err)
		}
	}
	compiled := in.Symbols("main")["main"]
	for _, body := range code.Bodies {
		body.Function.Body = compiled[body.Name]
	}
	return nil
}

func eval(in *interp.Interpreter, source string) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	_, err = in.Eval(source)
	return err
}
