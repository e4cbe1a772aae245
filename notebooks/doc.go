// Package notebooks holds the tutorials, and the tests that run them and other cells through the real kernel under
// Jupyter. It has no code but those tests. Read harness_test.go first.
package notebooks
