package disk

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	origin = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://[^/]*`)

	// A password may have a slash in it, as Amazon's keys do, so it is taken to reach to the last @. A port is none.
	password = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]+://)[^/@:]*:(?:\d*[^\d/].*|\d*|/.*)@`)
	query    = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]+://[^?]*\?)[\w.-]+=.*`)
)

// Split parts a URL into its scheme and host, such as hdfs://nn:8020, and the rest. Any other path is all rest.
func Split(p string) (host, rest string) {
	host = origin.FindString(p)
	return host, p[len(host):]
}

// IsURL reports whether a path starts with a scheme.
func IsURL(p string) bool { return origin.MatchString(p) }

// Join adds a name, or several with slashes between them, to a folder.
func Join(folder, name string) string {
	if host, rest := Split(folder); host != "" {
		return host + path.Join("/", rest, name)
	}
	return filepath.Join(folder, name)
}

// Dir returns the folder that holds a path. That of a root is the root.
func Dir(p string) string {
	if host, rest := Split(p); host != "" {
		return host + path.Dir(path.Join("/", rest))
	}
	return filepath.Dir(p)
}

// Below returns the part of a path that follows a folder above it, with slashes.
func Below(folder, p string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(p, folder)), "/")
}

// Redacted hides a URL's password and its query, where signed links keep their secrets.
func Redacted(p string) string {
	return query.ReplaceAllString(password.ReplaceAllString(p, "${1}…@"), "${1}…")
}
