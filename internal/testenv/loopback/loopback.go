// Package loopback gives the servers that tests start a port and a certificate.
package loopback

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Ports returns distinct ports of 127.0.0.1 that were free a moment ago.
func Ports(count int) (ports []string, _ error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

// FreePorts is [Ports] for a test.
func FreePorts(t testing.TB, count int) []string {
	t.Helper()
	ports, err := Ports(count)
	if err != nil {
		t.Fatal(err)
	}
	return ports
}

// PEM returns a certificate for 127.0.0.1, but not for localhost, followed by its key.
// From then on it is the only one that this process trusts.
func PEM(t testing.TB) []byte {
	t.Helper()
	text, err := trusted()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// TLS is for a server with that certificate.
func TLS(t testing.TB) *tls.Config {
	t.Helper()
	pair, err := tls.X509KeyPair(PEM(t), PEM(t))
	if err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}
}

var trusted = sync.OnceValues(func() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "weft's tests"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	// Unlike SSL_CERT_FILE, this works on every system, and after the system's roots have been read.
	if err := os.Setenv("GODEBUG", os.Getenv("GODEBUG")+",x509usefallbackroots=1"); err != nil {
		return nil, err
	}
	x509.SetFallbackRoots(roots)
	return text, nil
})
