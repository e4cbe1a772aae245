package connect

// This file makes and reads the protocol's messages. The Spark Connect library registers their definitions but keeps
// their Go types to itself, so requests are written in their JSON form and replies are read by field name.

import (
	"encoding/json"
	"fmt"

	_ "github.com/apache/spark-connect-go/spark/sql/types" // registers the messages
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Message is a message of the protocol in its JSON form, such as a Relation or a Command.
type Message = map[string]any

// SQL returns the relation that a SELECT gives.
func SQL(query string) Message { return Message{"sql": Message{"query": query}} }

// Select returns the relation that has these items, each written as in a SELECT, for each row of another.
func Select(input Message, items ...string) Message {
	return Message{"project": Message{"input": input, "expressions": Expressions(items...)}}
}

// Expressions returns the messages for some expressions in Spark's SQL.
func Expressions(texts ...string) []Message {
	all := make([]Message, len(texts))
	for i, text := range texts {
		all[i] = Message{"expression_string": Message{"expression": text}}
	}
	return all
}

const service = "/spark.connect.SparkConnectService/"

func blank(name string) proto.Message {
	t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		panic(fmt.Sprintf("connect: no message %s", name))
	}
	return t.New().Interface()
}

func encode(name string, m Message) (proto.Message, error) {
	text, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	encoded := blank(name)
	return encoded, protojson.Unmarshal(text, encoded)
}

func decode(m protoreflect.Message) (decoded Message, err error) {
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(m.Interface())
	if err != nil {
		return nil, err
	}
	return decoded, json.Unmarshal(text, &decoded)
}

// reply is a message from the server.
type reply struct{ protoreflect.Message }

func (r reply) has(name protoreflect.Name) bool { return r.Has(r.Descriptor().Fields().ByName(name)) }

func (r reply) get(name protoreflect.Name) protoreflect.Value {
	return r.Get(r.Descriptor().Fields().ByName(name))
}

func (r reply) part(name protoreflect.Name) reply { return reply{r.get(name).Message()} }
