package connect

// This file gives a session what it holds by name: views, functions and artifacts.

import (
	"context"
	"fmt"
	"hash/crc32"
)

// View makes a temporary view of a relation, unless the session has it. A name must always stand for the same rows.
func (s *Session) View(ctx context.Context, name string, relation func() (Message, error)) error {
	if s.Has(name) {
		return nil
	}
	input, err := relation()
	if err != nil {
		return err
	}
	return s.Once(ctx, name, Message{"create_dataframe_view": Message{"input": input, "name": name, "replace": true}})
}

// Once runs a command, such as the registration of a function, unless the session has run one under that name.
func (s *Session) Once(ctx context.Context, name string, command Message) error {
	if s.Has(name) {
		return nil
	}
	if _, err := s.Command(ctx, command); err != nil {
		return err
	}
	s.defined.Store(name, true)
	return nil
}

// Artifact gives the session a small file, such as jars/name.jar, unless it has one of that name.
func (s *Session) Artifact(ctx context.Context, name string, content []byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.Has(name) {
		return nil
	}
	// The method takes a stream, which may be of one message.
	answer, err := s.call(ctx, "AddArtifacts", Message{"batch": Message{"artifacts": []Message{
		{"name": name, "data": Message{"data": content, "crc": crc32.ChecksumIEEE(content)}},
	}}})
	if err != nil {
		return err
	}
	if taken := answer.get("artifacts").List(); taken.Len() != 1 || !(reply{taken.Get(0).Message()}).get("is_crc_successful").Bool() {
		return fmt.Errorf("%s did not reach Spark whole; run the query again", name)
	}
	s.defined.Store(name, true)
	return nil
}

// Has reports whether the session has a view, a function or an artifact.
func (s *Session) Has(name string) bool {
	_, defined := s.defined.Load(name)
	return defined
}

// Drop removes a view and then runs commands, in the background. What they fail to free goes with the session.
func (s *Session) Drop(view string, then ...Message) {
	_, defined := s.defined.LoadAndDelete(view)
	go func() {
		if defined {
			drop := Message{"catalog": Message{"drop_temp_view": Message{"view_name": view}}}
			_ = s.execute(s.life, Message{"root": drop}, func(reply) error { return nil })
		}
		for _, command := range then {
			_, _ = s.Command(s.life, command)
		}
	}()
}
