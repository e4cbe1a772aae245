package jupyter

// This file reads the connection file.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
)

// Connection is the content of a Jupyter connection file.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	SignatureScheme string `json:"signature_scheme"`
	Key             string `json:"key"`

	file os.FileInfo
}

// ReadConnection reads and checks a connection file. One that names no address gets loopback.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	data, err := os.ReadFile(path)
	if err == nil {
		c.file, err = os.Stat(path)
	}
	if err != nil {
		return c, fmt.Errorf("reading the connection file: %w", err)
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	c.Transport = cmp.Or(c.Transport, "tcp")
	c.IP = cmp.Or(c.IP, "127.0.0.1")
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fmt.Errorf("%s: the transport is %q; use tcp or ipc", path, c.Transport)
	case c.SignatureScheme != "" && c.SignatureScheme != "hmac-sha256":
		return c, fmt.Errorf("%s: the signature scheme is %q; use hmac-sha256", path, c.SignatureScheme)
	case min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return c, fmt.Errorf("%s must give shell_port, control_port, stdin_port, iopub_port and hb_port", path)
	}
	return c, nil
}

func (c Connection) endpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("%s://%s-%d", guardedIPC, c.IP, port)
	}
	return guardedTCP + "://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}
