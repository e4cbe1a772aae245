package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Failure is Spark's own verdict on a request, as opposed to a fault of the connection.
type Failure struct {
	Class   string // Spark's name for the condition, such as PATH_NOT_FOUND; may be empty
	Message string // without generated SQL, stack traces or advice on settings
	Detail  string // all that the server said
}

func (f *Failure) Error() string { return "the query failed on Spark: " + f.Message }

var errSessionLost = errors.New("the Spark server keeps losing the session")

func sessionLost(err error) bool {
	return strings.HasPrefix(class(status.Convert(err)), "INVALID_HANDLE.SESSION_")
}

func neverArrived(err error) bool {
	return class(status.Convert(err)) == "INVALID_HANDLE.OPERATION_NOT_FOUND"
}

var classInText = regexp.MustCompile(`^\[([A-Z_.0-9]+)\] `)

func class(s *status.Status) string {
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetMetadata()["errorClass"] != "" {
			return info.GetMetadata()["errorClass"]
		}
	}
	if m := classInText.FindStringSubmatch(s.Message()); m != nil {
		return m[1]
	}
	return ""
}

// explain turns the error of a call into one for users.
func (c *Client) explain(ctx context.Context, err error) error {
	s, fromServer := status.FromError(err)
	said := c.address.redact(s.Message())
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !fromServer:
		return err
	case sessionLost(err):
		return errSessionLost
	case class(s) == "INVALID_HANDLE.OPERATION_ABANDONED":
		return c.cut("the server dropped the query while the connection was lost")
	}
	at := c.address.hostPort
	switch s.Code() {
	case codes.Canceled: // the channel was retired under the call
		return c.cut("the connection was lost")
	case codes.DeadlineExceeded: // the server can see the deadline pass before ctx does
		if _, limited := ctx.Deadline(); limited {
			return context.DeadlineExceeded
		}
		fallthrough
	case codes.Unavailable:
		return fmt.Errorf("cannot reach Spark at %s (%s); %s", at, transportFault(said), c.advice(said))
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Errorf("the server at %s refused access (%s); check the URL's token, which follows /;token= "+
			"and which only the owner of a built-in cluster can leave out", at, gist(said))
	case codes.Unimplemented:
		return fmt.Errorf("%s is not a Spark Connect server (%s); those listen on port %s by default", at, gist(said), defaultPort)
	default:
		return &Failure{Class: class(s), Message: cmp.Or(overflow(s), gist(said)), Detail: said}
	}
}

const tooDeep = "nested too deeply for the stack of the cluster's Java; start the Connect server with " +
	"`--driver-java-options -Xss16m --conf spark.executor.extraJavaOptions=-Xss16m`, or Write a part of the query to a file and Read that"

var overflowInTask = regexp.MustCompile(`^Job aborted due to stage failure: .*: java\.lang\.StackOverflowError`)

// overflow words the failure of a query for which Java ran out of stack, whose size a session cannot change. It is
// empty for any other. Of an overflow while it plans, Spark passes on only the message, which is empty.
func overflow(s *status.Status) string {
	switch {
	case class(s) == "FAILED_TO_PARSE_TOO_COMPLEX" || overflowInTask.MatchString(s.Message()) || s.Code() == codes.Unknown && s.Message() == "":
		return "it is " + tooDeep
	case s.Message() == "Boxed Exception": // any of Java's errors in another thread
		return "Spark does not say why, but most likely it is " + tooDeep
	default:
		return ""
	}
}

func transportFault(said string) string {
	for _, wrapping := range []string{"connection error: desc = ", "transport: ", "Error while dialing: "} {
		said = strings.TrimPrefix(strings.Trim(said, `"`), wrapping)
	}
	return gist(strings.ReplaceAll(said, `\"`, `"`))
}

func (c *Client) advice(said string) string {
	switch {
	case strings.Contains(said, "x509"):
		return "if its certificate is from an authority of your own, name that authority's file in SSL_CERT_FILE"
	case strings.Contains(said, "handshake"):
		return "check that it serves TLS, which use_ssl=true or a token asks for; Spark's own server does not, and needs a proxy or a tunnel"
	case strings.Contains(said, "preface") && !c.address.tls:
		return "check that this is the port of its Connect server, and whether the URL needs /;use_ssl=true"
	default:
		return "check the URL, and that its Connect server is running"
	}
}

func (c *Client) cut(how string) error {
	return fmt.Errorf("the result from Spark at %s is incomplete: %s; run the query again", c.address.hostPort, how)
}

var (
	// Spark's advice names its own functions and settings, which users neither write nor should change.
	sparkAdvice = regexp.MustCompile("(?s) (SQLSTATE:|If necessary set|Use ['`]try_|Correct the value as per).*")
	lostTask    = regexp.MustCompile(`^Job aborted due to stage failure: .*? executor \w+\): (\S+(Exception|Error): )?`)
)

// gist is the sentence of a message that says what is wrong.
func gist(said string) string {
	said, _, _ = strings.Cut(strings.TrimSpace(said), "\n")
	said = sparkAdvice.ReplaceAllString(classInText.ReplaceAllString(lostTask.ReplaceAllString(said, ""), ""), "")
	const most = 500
	if runes := []rune(said); len(runes) > most {
		said = string(runes[:most]) + "…"
	}
	return strings.Trim(said, ". ")
}
