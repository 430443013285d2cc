package arrowio

import (
	"context"
	"net"
)

// A larger buffer lets a whole batch wait in the kernel, so each end wakes less often. The system may grant less.
const socketBuffer = 2 << 20

// Dial connects to a table's socket.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return widened(new(net.Dialer).DialContext(ctx, "unix", path))
}

// Accept takes the one connection to a table's socket, and closes the listener.
func Accept(ctx context.Context, listener net.Listener) (net.Conn, error) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	return widened(listener.Accept())
}

func widened(conn net.Conn, err error) (net.Conn, error) {
	if unix, ok := conn.(*net.UnixConn); ok {
		_ = unix.SetWriteBuffer(socketBuffer)
	}
	return conn, err
}
