package api

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/runner"
	"github.com/weft/weft/daemon/internal/service"
)

// mostConnections leaves the runs their descriptors, whatever clients do.
const mostConnections = 512

// Listen answers on the configured address until stop is called. It returns a link that signs in to the canvas.
func Listen(settings config.Config, daemon *runner.Runner, actions service.Service, log *slog.Logger) (_ string, stop func(), _ error) {
	token, err := readToken(tokenFile(settings))
	if err != nil {
		return "", nil, err
	}
	code, err := actions.NewLink(context.Background(), access.All)
	if err != nil {
		return "", nil, err
	}
	listener, scheme, err := listen(settings, log)
	if err != nil {
		return "", nil, err
	}
	if err := noteAddress(settings, listener.Addr().String()); err != nil {
		log.Warn("weft link will not know this daemon's address: " + err.Error())
	}
	streams, endStreams := context.WithCancel(context.Background())
	server := &http.Server{
		Handler:           newHandler(streams, daemon, actions, token, settings.OIDC, append([]string{hostname(settings.Listen)}, settings.Hosts...), log),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 2 * service.QuestionTime, IdleTimeout: time.Minute,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(listener) }() // it ends when it is shut down
	log.Info("listening", "url", scheme+"://"+listener.Addr().String(), "tokenFile", tokenFile(settings))
	return link(settings, listener.Addr().String(), code), func() {
		endStreams()
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}, nil
}

func listen(settings config.Config, log *slog.Logger) (_ net.Listener, scheme string, _ error) {
	var certificate atomic.Pointer[tls.Certificate]
	load := func() error {
		pair, err := tls.LoadX509KeyPair(settings.TLSCert, settings.TLSKey)
		if err == nil {
			certificate.Store(&pair)
		}
		return err
	}
	if settings.TLSCert != "" {
		if err := load(); err != nil {
			return nil, "", fmt.Errorf("cannot use tls.cert and tls.key: %w", err)
		}
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with the key listen", err)
	}
	listener = netutil.LimitListener(listener, mostConnections)
	if settings.TLSCert == "" {
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			log.Warn("other machines can reach this daemon without TLS, so the token and webhooks' secrets cross the network in the clear")
		}
		return listener, "http", nil
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		_ = load() // a renewal needs no restart, and while it is half written the old pair serves
		return certificate.Load(), nil
	}}), "https", nil
}
