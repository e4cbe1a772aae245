package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

// address is what an sc:// URL says.
type address struct {
	hostPort    string
	tls         bool
	user, agent string
	headers     metadata.MD // the token among them
	secrets     []string    // the values that no error may repeat
}

const defaultPort = "15002"

var (
	errNotURL   = errors.New(`the URL is not of the form "sc://host:port" or "sc://host:port/;token=...;use_ssl=true"`)
	headerName  = regexp.MustCompile(`^[a-z0-9_.-]+$`)
	headerValue = regexp.MustCompile(`^[ -~]*$`)
)

// parseAddress never quotes the URL in an error, since a token could be anywhere in one that is mistyped.
func parseAddress(text string) (address, error) {
	base, parameters, _ := strings.Cut(strings.TrimSpace(text), ";")
	u, err := url.Parse(base)
	switch {
	case err == nil && u.Scheme == "spark":
		return address{}, errors.New("a spark:// URL names a master; give the sc:// URL of a Spark Connect server")
	case err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" ||
		u.Path != "" && u.Path != "/" || strings.ContainsAny(u.Hostname(), "=&,"):
		return address{}, errNotURL
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return address{}, errors.New("the URL's port is not between 1 and 65535")
	}
	a := address{hostPort: net.JoinHostPort(u.Hostname(), port), headers: metadata.MD{}}
	given, err := parseParameters(parameters)
	if err != nil {
		return address{}, err
	}
	a.user, a.agent = cmp.Or(given["user_id"], os.Getenv("USER"), "wherefore"), cmp.Or(given["user_agent"], "wherefore")
	for name, value := range given {
		switch name {
		case "user_id", "user_agent", "use_ssl":
			continue
		case "session_id":
			return address{}, errors.New("the URL cannot have a session_id: a session's settings decide what queries mean, so each gets its own")
		case "token":
			a.headers.Set("authorization", "Bearer "+value)
		default:
			a.headers.Set(name, value)
		}
		a.secrets = append(a.secrets, value)
	}
	a.tls, err = wantsTLS(given, u.Hostname())
	return a, err
}

func parseParameters(text string) (map[string]string, error) {
	given := map[string]string{}
	for parameter := range strings.SplitSeq(text, ";") {
		if parameter == "" {
			continue
		}
		name, escaped, _ := strings.Cut(parameter, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if err != nil || value == "" || !headerName.MatchString(name) || !headerValue.MatchString(value) || given[name] != "" {
			return nil, fmt.Errorf("parameter %d of the URL is not of the form name=value, or is repeated", len(given)+1)
		}
		given[name] = value
	}
	return given, nil
}

// wantsTLS lets a token go in the clear only to this machine.
func wantsTLS(given map[string]string, host string) (bool, error) {
	exposed := given["token"] != "" && host != "localhost" && !net.ParseIP(host).IsLoopback()
	switch strings.ToLower(given["use_ssl"]) {
	case "":
		return exposed, nil
	case "true":
		return true, nil
	case "false":
		if exposed {
			return false, errors.New("a token goes to another machine only over TLS; remove use_ssl=false from the URL")
		}
		return false, nil
	default:
		return false, errors.New("the URL's use_ssl is neither true nor false")
	}
}

func (a address) credentials() credentials.TransportCredentials {
	if a.tls {
		return credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	return insecure.NewCredentials()
}

// ownToken is the token of this user's built-in cluster, which is on loopback.
type ownToken string

func (t ownToken) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(t)}, nil
}

func (ownToken) RequireTransportSecurity() bool { return false }

// shortestSecret is the length below which a header's value is too common a text to hide, unless it is the token.
const shortestSecret = 8

// redact hides the URL's secrets in what a server or a proxy said.
func (a address) redact(message string) string {
	for _, secret := range a.secrets {
		if len(secret) >= shortestSecret || strings.Join(a.headers.Get("authorization"), "") == "Bearer "+secret {
			message = strings.NewReplacer(secret, "***", url.QueryEscape(secret), "***").Replace(message)
		}
	}
	return message
}
