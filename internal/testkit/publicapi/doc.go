// Package publicapi holds only a test, which compares what the public packages export with the listing in docs/api.txt.
package publicapi
