package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Keep holds the result on the executors, in memory or on their disks, with each block on two of them.
//
// It is a checkpoint and not a cache. Spark would use a cache for any later query with the same plan, even after the
// files had changed, and would fill a lost block from the files as they are then.
func (b *Backend) Keep(ctx context.Context, root plan.Node, number string) (*source.Kept, error) {
	if number != "" {
		root = compose.Sort(root, compose.Ascending(plan.Refs(plan.Visible(root.Columns()))...)...)
	}
	return backend.Keep(root, number, func(kept *source.Kept) error {
		if scan, ok := root.(*plan.Scan); ok && len(scan.Columns()) == len(kept.Columns) {
			if rows, ok := scan.Source.(*source.Rows); ok && len(rows.Columns) == len(kept.Columns) && b.holdRows(kept, rows.Values) {
				return nil
			}
		}
		return b.run(ctx, root, func(s *connect.Session, statement string) error {
			err := keep(ctx, s, kept, connect.SQL(statement), number)
			if err != nil && kept.Release != nil {
				kept.Release()
			}
			return err
		})
	})
}

// A row's monotonically_increasing_id is its partition times 2^33, plus its place there.
const partitionBits = 33

func keep(ctx context.Context, s *connect.Session, kept *source.Kept, rows connect.Message, number string) error {
	name, partition := kept.Name, "0L"
	if number != "" {
		rows = connect.Select(rows, "*", "monotonically_increasing_id() AS "+sparksql.Name(number))
		partition = fmt.Sprintf("shiftright(%s, %d)", sparksql.Name(number), partitionBits)
	}
	results, err := s.Command(ctx, connect.Message{"checkpoint_command": connect.Message{
		"relation": rows, "local": true, "eager": false,
		"storage_level": connect.Message{"use_memory": true, "use_disk": true, "replication": 2},
	}})
	if err != nil {
		return err
	}
	result, _ := results["checkpoint_command_result"].(connect.Message)
	if result["relation"] == nil {
		return errors.New("the server did not say where it keeps the result")
	}
	kept.Release = sync.OnceFunc(func() { s.Drop(name, connect.Message{"remove_cached_remote_relation_command": result}) })
	stored := connect.Message{"cached_remote_relation": result["relation"]}

	// Counting reads every partition, and so fills the checkpoint.
	counting := connect.Message{"aggregate": connect.Message{
		"input": stored, "group_type": "GROUP_TYPE_GROUPBY",
		"grouping_expressions": connect.Expressions("bigint(" + partition + ")"), "aggregate_expressions": connect.Expressions("count(*)"),
	}}
	var counts []int64
	err = s.Query(ctx, counting, []*types.Type{types.Int, types.Int}, func(row []any) error {
		at := int(row[0].(int64))
		counts = append(counts, make([]int64, max(0, at+1-len(counts)))...)
		counts[at] = row[1].(int64)
		return nil
	})
	if err != nil {
		return err
	}
	starts := []string{"0L"}
	kept.Count = 0
	for _, n := range counts {
		kept.Count += n
		starts = append(starts, fmt.Sprint(kept.Count, "L"))
	}
	if number != "" {
		items := lists.Map(kept.Columns[:len(kept.Columns)-1], func(c types.Field) string { return sparksql.Name(c.Name) })
		stored = connect.Select(stored, append(items, fmt.Sprintf("array(%s)[int(%s)] + (%s & %dL) AS %[3]s",
			strings.Join(starts, ", "), partition, sparksql.Name(number), int64(1)<<partitionBits-1))...)
	}
	if err := s.View(ctx, name, func() (connect.Message, error) { return stored, nil }); err != nil {
		return err
	}
	s.Hold(name)
	return nil
}

var errLost = errors.New("the cluster has lost a result that it kept, as happens when it restarts, several workers " +
	"fail, or the session goes unused for eight hours; run Provision or Load again")

func (b *Backend) keptTable(ctx context.Context, s *connect.Session, kept *source.Kept) (string, error) {
	if err := b.sendHeld(ctx, s, kept); err != nil {
		return "", err
	}
	if !s.Has(kept.Name) {
		return "", errLost
	}
	return sparksql.Name(kept.Name), nil
}

// explainLoss puts the loss of a checkpoint in the user's terms.
func explainLoss(err error) error {
	failure, ok := errors.AsType[*connect.Failure](err)
	if ok && slices.ContainsFunc([]string{"CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND", "Checkpoint block"}, func(sign string) bool {
		return strings.Contains(failure.Detail, sign)
	}) {
		return errLost
	}
	return err
}
