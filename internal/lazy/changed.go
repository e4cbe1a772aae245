package lazy

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
)

// Changed takes an earlier plan of the frame, and returns its first scan of files that have been written since, or nil.
func (f *Frame) Changed(ctx context.Context, earlier plan.Node) (*plan.Scan, error) {
	root, err := f.Plan(ctx)
	if err != nil {
		return nil, err
	}
	now := scans(root)
	for i, then := range scans(earlier) {
		if _, isFile := then.Source.(*source.File); isFile && (i >= len(now) || now[i].Source != then.Source) {
			return then, nil
		}
	}
	return nil, nil
}

func scans(root plan.Node) (all []*plan.Scan) {
	for node := range plan.Nodes(root) {
		if scan, ok := node.(*plan.Scan); ok {
			all = append(all, scan)
		}
	}
	return all
}
