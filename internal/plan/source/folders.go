package source

// This file types the columns that folders such as year=2024 stand for.

import (
	"strconv"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// HiveNull is the folder name that Hive and Spark give to NULL.
const HiveNull = "__HIVE_DEFAULT_PARTITION__"

// FolderType returns the type of a column, given the texts that its folders have.
func FolderType(values []string) *types.Type {
	integers, dates := true, true
	for _, v := range values {
		if v == "" || v == HiveNull {
			continue
		}
		n, err := strconv.ParseInt(v, 10, 64)
		integers = integers && err == nil && strconv.FormatInt(n, 10) == v
		_, err = time.Parse(time.DateOnly, v)
		dates = dates && err == nil
	}
	switch {
	case integers && dates:
		return types.Null
	case integers:
		return types.Int
	case dates:
		return types.Date
	default:
		return types.Text
	}
}
