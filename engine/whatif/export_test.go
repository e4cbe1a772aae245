package whatif

// FoldAtAnySize has Provision sum rows in Go wherever it can, and not only where that repays.
func FoldAtAnySize() Option { return Option{func(s *settings) { s.foldFrom = 0 }} }
