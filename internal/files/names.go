package files

// DistinctNames names the columns of a table that has these keys for them, of which some may be empty or differ only in letter case.
func DistinctNames(keys []string) []string { return distinctNames(keys) }
