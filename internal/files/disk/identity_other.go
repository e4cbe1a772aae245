//go:build !unix

package disk

// identity adds nothing to a file's size and modification time where the system keeps no time of last change.
func identity(string) string { return "" }
