package storage

import (
	"context"
	"errors"
	"io/fs"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Write stores the rows of a statement as one file, which takes the target's place once it is whole.
func (st *Storage) Write(ctx context.Context, s *connect.Session, statement string, columns []types.Field, target files.Target) error {
	real, err := callOn[string](ctx, st, target.Path, operation{Name: "resolve"})
	if err != nil {
		return files.CannotWrite(target.Given, err)
	}
	r := request{
		Task: taskWrite, Format: target.Format, Separator: target.Separator, Array: target.Array, Compression: target.Compression,
		Target: real, QuotedFor: target.QuotedFor(len(columns)), Mistakable: files.Mistakable,
	}
	if target.Guard {
		r.Guardable, r.SignedNumber = files.Guardable, files.SignedNumber
	}
	for _, c := range columns {
		r.Columns = append(r.Columns, writtenShape(target.Heading(c.Name), c.Type))
	}
	return target.Replace(ctx, st, real, func(whole string, _ fs.FileInfo) error {
		r.Draft = whole
		return fill(ctx, s, statement, r, target)
	})
}

// fill has the cluster carry out a request to write.
func fill(ctx context.Context, s *connect.Session, statement string, r request, target files.Target) error {
	_, err := s.Command(ctx, connect.Message{"write_operation": connect.Message{
		"input": connect.SQL(statement), "source": dataSource, "mode": "SAVE_MODE_APPEND", "options": r.options(),
	}})
	err = Explain(err)
	fault, ok := errors.AsType[*files.Fault](err)
	switch {
	case !ok || fault.Kind != "unwritten":
		return err
	case fault.Text == "missing":
		return files.CannotWrite(target.Given, errors.New("its folder is on a disk that not every machine of the cluster has"))
	default:
		return files.CannotWrite(target.Given, reason(fault.Text))
	}
}

func writtenShape(name string, t *types.Type) *shape {
	s := bareShape(name, t)
	s.Single, s.Zoned = t.Native == types.Single, t.Native == types.Zoned
	for _, f := range t.Fields {
		s.Members = append(s.Members, writtenShape(f.Name, f.Type))
	}
	for _, member := range []*types.Type{t.Key, t.Elem} {
		if member != nil {
			s.Members = append(s.Members, writtenShape("", member))
		}
	}
	return s
}
