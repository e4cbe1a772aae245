// Package whynot explains why an answer is missing from a query's result.
package whynot
