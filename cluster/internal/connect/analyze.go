package connect

// This file asks the server about a relation without running it.

import "context"

// Analyze returns one of the server's analyses of a relation, such as its "schema" or its "input_files".
func (s *Session) Analyze(ctx context.Context, analysis string, relation Message) (Message, error) {
	answer, err := s.call(ctx, "AnalyzePlan", Message{analysis: Message{"plan": Message{"root": relation}}})
	if err != nil {
		return nil, err
	}
	decoded, err := decode(answer.Message)
	result, _ := decoded[analysis].(Message)
	return result, err
}
