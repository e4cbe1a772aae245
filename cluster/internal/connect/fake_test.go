package connect

// This file is a server that does what no Spark at hand can be made to: it rejects settings, is old, or is busy.

import (
	"net"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type fake struct {
	version string
	locked  map[string]string                  // the settings that a session cannot change, and their values
	fault   func(method string, nth int) error // the answer to a method's nth call, from 1, unless it is nil

	address string
	server  *grpc.Server
	mu      sync.Mutex
	set     map[string]any
	calls   map[string]int
	started map[any]bool // the operations
}

// failing returns the fault of a server whose first four calls of a method fail.
func failing(method string, err error) func(string, int) error {
	return func(called string, nth int) error {
		if called == method && nth <= 4 {
			return err
		}
		return nil
	}
}

// serve listens, on the same address each time.
func (f *fake) serve(t *testing.T) *fake {
	if f.address == "" {
		f.address, f.set, f.calls, f.started = "127.0.0.1:0", map[string]any{}, map[string]int{}, map[any]bool{}
	}
	listener, err := net.Listen("tcp", f.address)
	require.NoError(t, err)
	server := grpc.NewServer(grpc.UnknownServiceHandler(f.handle))
	f.address, f.server = listener.Addr().String(), server
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return f
}

func (f *fake) client(t *testing.T, settings map[string]string, tuning ...string) *Client {
	c := New("sc://"+f.address, settings, tuning...)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func (f *fake) count(method string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[method]
}

func (f *fake) handle(_ any, stream grpc.ServerStream) error {
	full, _ := grpc.MethodFromServerStream(stream)
	method := path.Base(full)
	if method == "Check" {
		return status.Error(codes.Unimplemented, "there is no health service")
	}
	request := blank(method + "Request")
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	fields, err := decode(request.ProtoReflect())
	if err == nil {
		fields, err = f.answer(method, fields)
	}
	if err != nil {
		return err
	}
	if method == "ReattachExecute" {
		method = "ExecutePlan"
	}
	response, err := encode(method+"Response", fields)
	if err != nil {
		return err
	}
	return stream.SendMsg(response)
}

func (f *fake) answer(method string, request Message) (Message, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls[method]++; f.fault != nil {
		if err := f.fault(method, f.calls[method]); err != nil {
			return nil, err
		}
	}
	switch method {
	case "AnalyzePlan":
		if f.version == "" {
			f.version = "4.1.0"
		}
		return Message{"spark_version": Message{"version": f.version}}, nil
	case "Config":
		return f.config(request["operation"].(Message))
	case "ExecutePlan", "ReattachExecute":
		if method == "ReattachExecute" && !f.started[request["operation_id"]] {
			return nil, status.Error(codes.Internal, "[INVALID_HANDLE.OPERATION_NOT_FOUND] no such operation")
		}
		f.started[request["operation_id"]] = true
		return Message{"response_id": "last", "result_complete": Message{}}, nil
	default:
		return Message{}, nil
	}
}

func (f *fake) config(operation Message) (Message, error) {
	set, _ := operation["set"].(Message)
	pairs, _ := set["pairs"].([]any)
	for _, pair := range pairs {
		key := pair.(Message)["key"].(string)
		if _, locked := f.locked[key]; locked && set["silent"] != true {
			return nil, status.Error(codes.Internal, "[CANNOT_MODIFY_CONFIG] cannot modify "+key)
		}
		f.set[key] = pair.(Message)["value"]
	}
	get, _ := operation["get_option"].(Message)
	keys, _ := get["keys"].([]any)
	var values []Message
	for _, key := range keys {
		value := f.set[key.(string)]
		if fixed, locked := f.locked[key.(string)]; locked {
			value = fixed
		}
		values = append(values, Message{"key": key, "value": value})
	}
	return Message{"pairs": values}, nil
}
