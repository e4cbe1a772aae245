package spark

// This file streams results to Go in vectors.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var _ backend.Remote = (*Backend)(nil)

// Stream implements backend.Vectors.
func (b *Backend) Stream(ctx context.Context, root plan.Node, yield func(backend.Batch) error) error {
	columns := visibleTypes(root)
	return b.run(ctx, root, func(s *connect.Session, statement string) error {
		return s.Stream(ctx, connect.SQL(statement), columns, yield)
	})
}

// mostGathered is half of what Spark's driver gathers by default, which is also its default heap.
const mostGathered = 512 << 20

// StreamWithin implements backend.Remote. Counting the rows first would need them kept, and a LIMIT would send them all through
// one task. So each task minds its own size: the n-th fails past an n-th of the bytes. The partitions of a grouping are about
// equal, so all pass if their sum fits, and otherwise those that pass fit together.
func (b *Backend) StreamWithin(ctx context.Context, root plan.Node, bytes int64, yield func(backend.Batch) error) error {
	const sign = "wherefore: too large to fetch"
	columns, width := visibleTypes(root), int64(0)
	for _, t := range columns {
		if width += 8; t.Kind == types.KindText {
			width += 24
		}
	}
	err := b.run(ctx, root, func(s *connect.Session, statement string) error {
		return s.Stream(ctx, connect.SQL(fmt.Sprintf(
			"SELECT * FROM (%s) WHERE if((monotonically_increasing_id() & %dL) < %dL div (spark_partition_id() + 1), true, raise_error('%s'))",
			statement, int64(1)<<partitionBits-1, min(bytes, mostGathered)/width, sign)), columns, yield)
	})
	if failure, ok := errors.AsType[*connect.Failure](err); ok &&
		(strings.Contains(failure.Detail, sign) || strings.Contains(failure.Detail, "spark.driver.maxResultSize")) {
		return backend.ErrTooLarge
	}
	return err
}

func visibleTypes(root plan.Node) []*types.Type {
	return lists.Map(plan.Visible(root.Columns()), func(c plan.Column) *types.Type { return c.Type })
}
