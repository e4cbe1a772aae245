package connect

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The first three are what Spark 4.1 says, with a stack of 1 MB, of 200 computed columns, 245 limits and 160 joins.
func TestAQueryTooDeepForJavasStackGetsTheRemedy(t *testing.T) {
	const lost = "Job aborted due to stage failure: Lost task 0.3 in stage 1.0 (TID 4) (127.0.0.1 executor 0): "
	for said, want := range map[error]string{
		status.Error(codes.Internal, "[FAILED_TO_PARSE_TOO_COMPLEX] The statement was too complex to parse"): "-Xss16m",
		status.Error(codes.Unknown, ""):                                   "-Xss16m",
		status.Error(codes.Internal, "Boxed Exception"):                   "-Xss16m",
		status.Error(codes.Internal, lost+"java.lang.StackOverflowError"): "-Xss16m",
		status.Error(codes.Internal, lost+"java.io.IOException: no room"): "Spark: no room",
		status.Error(codes.Unknown, "Java heap space"):                    "Spark: Java heap space",
	} {
		f := &fake{fault: failing("ExecutePlan", said)}
		assert.ErrorContains(t, query(t.Context(), f.serve(t).client(t, nil)), want)
	}
}
