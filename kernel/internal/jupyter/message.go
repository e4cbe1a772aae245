package jupyter

// This file signs and frames messages.

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

const (
	// protocolVersion stays below 5.4, which needs subscription events that zmq4's XPUB socket does not deliver.
	protocolVersion = "5.3"
	delimiter       = "<IDS|MSG>"
	// replayWindow is how many recent signatures are remembered, so that a repeat can be dropped.
	replayWindow = 1 << 16
)

// object is the content of an outgoing message.
type object = map[string]any

// message is an outgoing message.
type message struct {
	id                string // a random one if empty
	kind              string
	parent            *request // what it answers, or nil
	metadata, content object
}

// request is a message from a client whose signature has been verified.
type request struct {
	route   [][]byte
	kind    string
	header  []byte // kept as sent, to be the parent header of all that answers it
	parent  []byte
	content []byte
}

// codec turns messages into signed frames and back.
type codec struct {
	key     []byte
	session string

	mu           sync.Mutex
	seen, before map[string]bool // two generations of signatures
}

func newCodec(key string) *codec {
	return &codec{key: []byte(key), session: uuid.NewString(), seen: map[string]bool{}}
}

// sign returns the signature of a header, parent header, metadata and content. An empty key turns signing off.
func (c *codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*request, error) {
	at := slices.IndexFunc(frames, func(f []byte) bool { return bytes.Equal(f, []byte(delimiter)) })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("it lacks some of its parts")
	}
	signature, parts := frames[at+1], frames[at+2:at+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return nil, errors.New("its signature is wrong")
		}
		if c.replayed(string(signature)) {
			return nil, errors.New("it repeats an earlier message")
		}
	}
	var header struct {
		Kind string `json:"msg_type"`
	}
	if err := json.Unmarshal(parts[0], &header); err != nil {
		return nil, fmt.Errorf("its header is malformed: %w", err)
	}
	if header.Kind == "" || !utf8.Valid(parts[0]) { // it would come back as a parent header that clients cannot read
		return nil, errors.New("its header is malformed")
	}
	return &request{route: frames[:at], kind: header.Kind, header: parts[0], parent: parts[1], content: parts[3]}, nil
}

func (c *codec) replayed(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen[signature] || c.before[signature] {
		return true
	}
	if len(c.seen) == replayWindow {
		c.before, c.seen = c.seen, map[string]bool{}
	}
	c.seen[signature] = true
	return false
}

func (c *codec) encode(route [][]byte, m message) ([][]byte, error) {
	header, err := json.Marshal(object{
		"msg_id":   cmp.Or(m.id, uuid.NewString()),
		"session":  c.session,
		"username": "kernel",
		"date":     time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		"msg_type": m.kind,
		"version":  protocolVersion,
	})
	if err != nil {
		return nil, err
	}
	metadata, err := json.Marshal(orEmpty(m.metadata))
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(m.content)
	if err != nil {
		return nil, err
	}
	parent := []byte("{}")
	if m.parent != nil {
		parent = m.parent.header
	}
	parts := [][]byte{header, parent, metadata, body}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(parts)}, parts), nil
}
