//go:build !linux

package jupyter

import "net"

// admit takes every connection, since only Linux lists the user of each.
func (Connection) admit(net.Conn) error { return nil }
