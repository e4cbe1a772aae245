package jupyter

// This file keeps the other users of a machine off the kernel's ports. The key signs only requests, so whoever can connect
// can read every output.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// admit refuses a connection to loopback unless it comes from the kernel's user, from root, or from the owner of the
// connection file, who may have started the kernel as another user. Any other address was chosen to let machines in.
func (c Connection) admit(conn net.Conn) error {
	kernel, isTCP := conn.LocalAddr().(*net.TCPAddr)
	if !isTCP || !kernel.IP.IsLoopback() {
		return nil
	}
	users := []string{strconv.Itoa(os.Geteuid()), "0"}
	if c.file != nil {
		users = append(users, fmt.Sprint(c.file.Sys().(*syscall.Stat_t).Uid))
	}
	peer, listed := conn.RemoteAddr().(*net.TCPAddr), false
	for table, form := range map[string]func(net.IP) net.IP{"/proc/net/tcp": net.IP.To4, "/proc/net/tcp6": net.IP.To16} {
		text, err := os.ReadFile(table)
		if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			return err
		}
		from, to := spellAddress(form(peer.IP), peer.Port), spellAddress(form(kernel.IP), kernel.Port)
		_, rows, _ := strings.Cut(string(text), "\n")
		for row := range strings.Lines(rows) {
			const local, remote, user, inode = 1, 2, 7, 9
			fields := strings.Fields(row)
			// A socket that its process has closed has no inode, and is listed as root's.
			if listed = true; len(fields) <= inode || fields[local] != from || fields[remote] != to || fields[inode] == "0" {
				continue
			}
			if !slices.Contains(users, fields[user]) {
				return fmt.Errorf("it comes from another user, %s", fields[user])
			}
			return nil
		}
	}
	if !listed { // not even the kernel's own sockets are, so this system does not tell
		return nil
	}
	// The peer has gone, or was missed while the table changed. ZeroMQ connects again by itself.
	return errors.New("its user is unknown")
}

// spellAddress writes an address as Linux's tables of sockets do.
func spellAddress(ip net.IP, port int) (text string) {
	for word := range slices.Chunk(ip, 4) {
		text += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", text, port)
}
