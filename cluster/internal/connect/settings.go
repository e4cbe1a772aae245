package connect

import "context"

// Set changes a setting of the session until restore is called.
func (s *Session) Set(ctx context.Context, key, value string) (restore func(), err error) {
	setTo := func(value string) Message {
		return Message{"operation": Message{"set": Message{"pairs": []Message{{"key": key, "value": value}}}}}
	}
	undo := Message{"operation": Message{"unset": Message{"keys": []string{key}}}}
	if usual, ok := s.client.settings[key]; ok {
		undo = setTo(usual)
	}
	_, err = s.call(ctx, "Config", setTo(value))
	return func() {
		lasting, cancel := context.WithTimeout(s.life, farewell)
		defer cancel()
		_, _ = s.send(lasting, "Config", undo) // the next query meets whatever is wrong
	}, err
}
