package connect

import (
	"context"
	"maps"
	"slices"
)

// setting returns the fields of a Config request that sets these values.
func setting(values map[string]string) Message {
	var pairs []Message
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, Message{"key": key, "value": values[key]})
	}
	return Message{"operation": Message{"set": Message{"pairs": pairs}}}
}

// Set changes a setting of the session until restore is called.
func (s *Session) Set(ctx context.Context, key, value string) (restore func(), err error) {
	undo := Message{"operation": Message{"unset": Message{"keys": []string{key}}}}
	if usual, ok := s.client.settings[key]; ok {
		undo = setting(map[string]string{key: usual})
	}
	_, err = s.call(ctx, "Config", setting(map[string]string{key: value}))
	return func() {
		lasting, cancel := context.WithTimeout(s.life, farewell)
		defer cancel()
		_, _ = s.send(lasting, "Config", undo) // the next query meets whatever is wrong
	}, err
}
