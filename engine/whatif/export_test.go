package whatif

// FoldAtAnySize has Provision sum rows in Go wherever it can, and not only where that repays.
func FoldAtAnySize() Option { return Option{func(s *settings) { s.foldFrom = 0 }} }

// SpreadAtAnySize gives no kept row a polynomial, however few they are.
func SpreadAtAnySize() Option { return Option{func(s *settings) { s.spreadFrom = 0 }} }
