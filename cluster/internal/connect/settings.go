package connect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// setting returns the fields of a Config request that sets these values. The server passes over any that it rejects.
func setting(values map[string]string) Message {
	var pairs []Message
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, Message{"key": key, "value": values[key]})
	}
	return Message{"operation": Message{"set": Message{"pairs": pairs, "silent": true}}}
}

// configure gives the session the client's settings, and then reads them back. A managed server may reject any, which
// does no harm if it only tunes, or if the server's own value is the same.
func (s *Session) configure(ctx context.Context) error {
	c := s.client
	if _, err := s.call(ctx, "Config", setting(c.settings)); err != nil {
		return err
	}
	needed := slices.DeleteFunc(slices.Sorted(maps.Keys(c.settings)), func(key string) bool { return slices.Contains(c.tuning, key) })
	values, err := s.settings(ctx, needed...)
	if err != nil {
		return err
	}
	var refused []string
	for _, key := range needed {
		if value, has := values[key]; !has || !strings.EqualFold(value, c.settings[key]) {
			refused = append(refused, fmt.Sprintf("%s=%q", key, c.settings[key]))
		}
	}
	if len(refused) > 0 {
		return fmt.Errorf("the server at %s does not let a session set %s, without which queries could give other results; "+
			"ask its administrator to allow that, or to make it the default", c.address.hostPort, strings.Join(refused, " and "))
	}
	// A server that hides this setting is taken to have Spark's default.
	values, _ = s.settings(ctx, idleExecutors)
	s.heartbeat = heartbeat(values[idleExecutors])
	return ctx.Err()
}

// settings returns the values of those of the keys that have one.
func (s *Session) settings(ctx context.Context, keys ...string) (map[string]string, error) {
	answer, err := s.call(ctx, "Config", Message{"operation": Message{"get_option": Message{"keys": keys}}})
	if err != nil {
		return nil, err
	}
	values, pairs := map[string]string{}, answer.get("pairs").List()
	for i := range pairs.Len() {
		if pair := (reply{pairs.Get(i).Message()}); pair.has("value") {
			values[pair.get("key").String()] = pair.get("value").String()
		}
	}
	return values, nil
}

// Set changes a setting of the session until restore is called. It is for tuning, since the server may reject it.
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
