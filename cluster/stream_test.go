package cluster_test

// These tests put a relay between the client and Spark, and have it cut or spoil the streams.

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// relay passes calls on to the shared cluster. A message of no type keeps all the bytes that it is given.
type relay struct {
	url     string
	token   string // the shared cluster's
	methods sync.Map
	admit   func(context.Context) error
	// onRows says what to do with a batch of rows: pass it on, drop it, or end the stream with an error or with io.EOF.
	onRows atomic.Pointer[func() (pass bool, end error)]
}

func newRelay(t *testing.T, admit func(context.Context) error, opts ...grpc.ServerOption) *relay {
	shared := testengine.Cluster(t)
	spark, err := grpc.NewClient(strings.TrimPrefix(shared.URL, "sc://"), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<30)))
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &relay{url: "sc://" + listener.Addr().String(), token: shared.Token(), admit: admit}
	server := grpc.NewServer(append(opts, grpc.UnknownServiceHandler(func(_ any, in grpc.ServerStream) error { return r.pass(in, spark) }))...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		server.Stop()
		assert.NoError(t, spark.Close())
	})
	return r
}

func (r *relay) pass(in grpc.ServerStream, spark *grpc.ClientConn) error {
	method, _ := grpc.MethodFromServerStream(in)
	r.methods.Store(filepath.Base(method), true)
	if r.admit != nil {
		if err := r.admit(in.Context()); err != nil {
			return err
		}
	}
	out, err := spark.NewStream(metadata.AppendToOutgoingContext(in.Context(), "authorization", "Bearer "+r.token), &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return err
	}
	message := new(emptypb.Empty)
	if err := errors.Join(in.RecvMsg(message), out.SendMsg(message), out.CloseSend()); err != nil {
		return err
	}
	for {
		pass, err := true, out.RecvMsg(message)
		if decide := r.onRows.Load(); err == nil && decide != nil && (strings.HasSuffix(method, "/ExecutePlan") || strings.HasSuffix(method, "/ReattachExecute")) && hasRows(message) {
			pass, err = (*decide)()
		}
		if err == nil && pass {
			err = in.SendMsg(message)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func hasRows(response proto.Message) bool {
	const arrowBatch = 2
	for rest := response.ProtoReflect().GetUnknown(); len(rest) > 0; {
		field, _, size := protowire.ConsumeField(rest)
		if rest = rest[size:]; field == arrowBatch {
			return true
		}
	}
	return false
}

// manyBatches is a query whose 40,000 rows come in several batches, so that a stream can be cut between them.
func manyBatches(db *engine.Session) *engine.Frame {
	var rows []engine.Row
	for n := range 200 {
		rows = append(rows, engine.Row{"n": n})
	}
	side := db.From(rows)
	return side.As("a").Join(side.As("b"), "true").Select("a.n * 200 + b.n AS n", "repeat('x', 300) AS padding")
}

func TestAStreamThatEndsEarlyIsResumedOrIsAnError(t *testing.T) {
	r := newRelay(t, nil)
	db := testengine.Connect(t, r.url)
	dropped := status.Error(codes.Unavailable, "the proxy dropped the connection")
	for name, c := range map[string]struct {
		decide func(batch int) (bool, error)
		want   string
	}{
		"ended once":         {func(batch int) (bool, error) { return true, when(batch == 2, io.EOF) }, ""},
		"broken twice":       {func(batch int) (bool, error) { return true, when(batch == 1 || batch == 3, dropped) }, ""},
		"ended every time":   {func(batch int) (bool, error) { return true, when(batch >= 2, io.EOF) }, "is incomplete: the server ends the stream"},
		"broken six times":   {func(batch int) (bool, error) { return true, when(batch >= 2 && batch < 8, dropped) }, ""},
		"a batch is dropped": {func(batch int) (bool, error) { return batch != 2, nil }, "is incomplete: row "},
	} {
		t.Run(name, func(t *testing.T) {
			var batches atomic.Int64
			decide := func() (bool, error) { return c.decide(int(batches.Add(1))) }
			r.onRows.Store(&decide)
			rows, err := manyBatches(db).Collect(t.Context())
			require.Greater(t, batches.Load(), int64(2))
			if c.want != "" {
				require.ErrorContains(t, err, c.want)
				require.Nil(t, rows)
				return
			}
			require.NoError(t, err)
			require.Len(t, rows, 40_000)
			for n, row := range rows {
				require.EqualValues(t, n, row["n"])
			}
		})
	}
	require.NoError(t, db.Close())
	_, released := r.methods.Load("ReleaseSession")
	assert.True(t, released, "the server keeps the session")
	_, err := manyBatches(db).Count(t.Context())
	assert.ErrorContains(t, err, "the session is closed")
}

func when(condition bool, err error) error {
	if condition {
		return err
	}
	return nil
}

// trusted is a certificate for loopback that this process trusts. Go reads the authorities once, so it is made first.
var trusted = func() tls.Certificate {
	server := httptest.NewUnstartedServer(nil)
	server.StartTLS()
	server.Close()
	return server.TLS.Certificates[0]
}()

func TestTokenAndTLS(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "authority.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: trusted.Certificate[0]}), 0o600))
	t.Setenv("SSL_CERT_FILE", authority)
	const token = "s3cr3t+token=="
	r := newRelay(t, func(ctx context.Context) error {
		shown := strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), "")
		if shown != "Bearer "+token || strings.Join(metadata.ValueFromIncomingContext(ctx, "x-cluster-id"), "") != "blue" {
			return status.Errorf(codes.Unauthenticated, "%q is not allowed", shown)
		}
		return nil
	}, grpc.Creds(credentials.NewServerTLSFromCert(&trusted)))

	n, err := testengine.Connect(t, r.url+"/;token="+token+";use_ssl=true;x-cluster-id=blue").From([]engine.Row{{"a": 1}}).Count(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 1, n)

	for url, want := range map[string]string{
		r.url + "/;use_ssl=true;token=" + token: `refused access ("Bearer ***" is not allowed); check the URL's token`,
		r.url + "/;token=" + token:              "whether the URL needs /;use_ssl=true",
		strings.Replace(r.url, "127.0.0.1", "localhost", 1) + "/;use_ssl=true;token=" + token: "name that authority's file in SSL_CERT_FILE",
		testengine.Cluster(t).URL + "/;use_ssl=true;token=" + token:                           "check that it serves TLS",
	} {
		_, err := cluster.Connect(t.Context(), url)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "s3cr3t")
		}
	}
}
