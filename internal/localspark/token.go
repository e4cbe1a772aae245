package localspark

// This file hands a shared cluster's token to its owner's other processes. The token is in no URL, since a shell would
// cut one at the semicolon, and a notebook would save it.

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// tokenFile has the machine's name, since several machines may have one home folder.
func tokenFile(port string) (string, error) {
	home, noHome := os.UserHomeDir()
	machine, noName := os.Hostname()
	return filepath.Join(home, ".local", "state", "wherefore", "cluster-"+machine+"-"+port), errors.Join(noHome, noName)
}

// Token returns the token of this user's shared cluster at an address, if there is one, and the one address that may be
// shown it. That is never "localhost", which can also mean a port of ::1 that someone else holds.
func Token(hostPort string) (token, at string) {
	host, port, _ := net.SplitHostPort(hostPort) // what is no address has no host
	path, err := tokenFile(port)
	if err != nil || host != loopback && host != "localhost" {
		return "", hostPort
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", hostPort
	}
	return string(content), net.JoinHostPort(loopback, port)
}

// share puts the token in a file that only this user can read, and that goes with the cluster.
func (c *Cluster) share(port string) (err error) {
	if c.TokenFile, err = tokenFile(port); err == nil {
		err = c.family.writeOutside(c.TokenFile, c.token)
	}
	if err != nil {
		return fmt.Errorf("the cluster's token cannot be stored; set HOME to a folder of your own: %w", err)
	}
	return nil
}
