package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Query passes each row of a relation to yield, in the forms of package types. A nil error means that the server said
// the result was complete, and that no row is missing from it.
func (s *Session) Query(ctx context.Context, relation Message, columns []*types.Type, yield func(row []any) error) error {
	return s.records(ctx, relation, len(columns), func(record arrow.RecordBatch) error { return readRows(record, columns, yield) })
}

// Stream is Query in vectors, which last until yield returns.
func (s *Session) Stream(ctx context.Context, relation Message, columns []*types.Type, yield func(backend.Batch) error) error {
	return s.records(ctx, relation, len(columns), func(record arrow.RecordBatch) error { return readVectors(record, columns, yield) })
}

func (s *Session) records(ctx context.Context, relation Message, width int, yield func(arrow.RecordBatch) error) error {
	var seen int64
	return s.execute(ctx, Message{"root": relation}, func(r reply) error {
		if !r.has("arrow_batch") {
			return nil
		}
		batch := r.part("arrow_batch")
		if batch.has("start_offset") && batch.get("start_offset").Int() != seen {
			return s.client.cut(fmt.Sprintf("row %d came after %d rows", batch.get("start_offset").Int()+1, seen))
		}
		promised := seen + batch.get("row_count").Int()
		err := readRecords(batch.get("data").Bytes(), width, func(record arrow.RecordBatch) error {
			seen += record.NumRows()
			return yield(record)
		})
		if err == nil && seen != promised {
			return s.client.cut(fmt.Sprintf("%d rows came of %d", seen, promised))
		}
		return err
	})
}

// Command runs a command, and returns the fields of its responses, such as "checkpoint_command_result".
func (s *Session) Command(ctx context.Context, command Message) (Message, error) {
	results := Message{}
	return results, s.execute(ctx, Message{"command": command}, func(r reply) error {
		fields, err := decode(r)
		maps.Copy(results, fields)
		return err
	})
}

// operation is one plan on its way through the server, over as many streams as it takes.
type operation struct {
	session  *Session
	id       string
	last     string // the latest response, after which a new stream resumes
	complete bool
	fraction atomic.Uint64 // the bits of a float
}

// A stream that ends at once with nothing is resumed this many times in a row, with a pause before each.
const (
	resumptions = 5
	pause       = 200 * time.Millisecond
)

// execute runs a plan, and passes each response to visit once. However it ends, the plan does not go on running.
func (s *Session) execute(ctx context.Context, plan Message, visit func(reply) error) error {
	op := &operation{session: s, id: uuid.NewString()}
	op.fraction.Store(math.Float64bits(progress.Unknown))
	defer progress.Query(ctx, func() float64 { return math.Float64frombits(op.fraction.Load()) })()
	defer func() { go op.finish() }()
	tries := retrier{client: s.client}
	defer tries.reset()

	start := Message{"plan": plan, "request_options": []Message{{"reattach_options": Message{"reattachable": true}}}}
	method, fields := "ExecutePlan", start
	for empty := 0; ; {
		began, before := time.Now(), op.last
		var refusal error
		err := s.client.watch(ctx, func(ctx context.Context) error {
			return op.stream(ctx, method, fields, func(r reply) bool {
				tries.reset()
				refusal = visit(r)
				return refusal == nil
			})
		})
		switch {
		case refusal != nil || op.complete:
			return refusal
		case op.last == "" && method != "ExecutePlan" && neverArrived(err):
			method, fields = "ExecutePlan", start
			continue
		case op.last != "" && (sessionLost(err) || neverArrived(err)):
			return s.client.cut("the server restarted or lost the query")
		case err != nil:
			if err := tries.wait(ctx, err); err != nil {
				return err
			}
		case op.last != before || time.Since(began) > time.Second:
			empty = 0 // Spark ends a long stream on purpose every two minutes
			tries.reset()
		case empty >= resumptions:
			return s.client.cut("the server ends the stream before the result is complete")
		default:
			empty++
			time.Sleep(pause)
		}
		method, fields = "ReattachExecute", Message{}
		if op.last != "" {
			fields["last_response_id"] = op.last
		}
	}
}

// stream reads one stream until the result is complete, the stream ends, or visit returns false.
func (op *operation) stream(ctx context.Context, method string, fields Message, visit func(reply) bool) error {
	c := op.session.client
	fields["operation_id"] = op.id
	request, err := op.session.request(method, fields)
	if err != nil {
		return err
	}
	conn, err := c.connection()
	if err != nil {
		return err
	}
	stream, err := conn.NewStream(c.withHeaders(ctx), &grpc.StreamDesc{ServerStreams: true}, service+method)
	if err != nil {
		return err
	}
	// When sending fails, the reason comes from RecvMsg.
	if err := errors.Join(stream.SendMsg(request), stream.CloseSend()); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for !op.complete {
		message := blank("ExecutePlanResponse")
		if err := stream.RecvMsg(message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r := reply{message.ProtoReflect()}
		op.last, op.complete = r.get("response_id").String(), r.has("result_complete")
		if r.has("execution_progress") {
			op.advance(r.part("execution_progress"))
		}
		if !visit(r) {
			break
		}
	}
	return nil
}

// advance takes the share of tasks done, of the stages that are known so far.
func (op *operation) advance(report reply) {
	var done, all int64
	stages := report.get("stages").List()
	for i := range stages.Len() {
		stage := reply{stages.Get(i).Message()}
		done, all = done+stage.get("num_completed_tasks").Int(), all+stage.get("num_tasks").Int()
	}
	if all > 0 {
		op.fraction.Store(math.Float64bits(min(1, float64(done)/float64(all))))
	}
}

// finish cancels the operation's jobs if they still run, and frees what the server keeps to resume it. Ending a stream
// does neither.
func (op *operation) finish() {
	s := op.session
	ctx, cancel := context.WithTimeout(s.life, patience)
	defer cancel()
	// An operation that has sent nothing may still be on its way, and so be unknown to the first interrupt.
	for range resumptions {
		if op.complete {
			break
		}
		answer, err := s.send(ctx, "Interrupt", Message{"interrupt_type": "INTERRUPT_TYPE_OPERATION_ID", "operation_id": op.id})
		if err != nil || op.last != "" || answer.get("interrupted_ids").List().Len() > 0 {
			break
		}
		time.Sleep(pause)
	}
	_, _ = s.send(ctx, "ReleaseExecute", Message{"operation_id": op.id, "release_all": Message{}}) // Spark drops it later
}
