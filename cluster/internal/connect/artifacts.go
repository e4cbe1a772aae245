package connect

import (
	"context"
	"fmt"
	"hash/crc32"
)

// Artifact gives the session a small file, such as jars/name.jar, unless it has one of that name.
func (s *Session) Artifact(ctx context.Context, name string, content []byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.artifacts[name] {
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
	if s.artifacts == nil {
		s.artifacts = map[string]bool{}
	}
	s.artifacts[name] = true
	return nil
}
