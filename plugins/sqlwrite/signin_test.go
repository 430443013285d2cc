package sqlwrite_test

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/internal/testenv/loopback"
)

func signIn(s server, port string) {
	const password = "h@sh/?#% é"
	database, isEncrypted := "postgres", "SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	plain, unchecked, checked := "sslmode=disable", "sslmode=require", "sslmode=verify-full"
	if s.kind == "postgres" {
		s.exec("CREATE USER ines SUPERUSER PASSWORD '" + password + "'")
	} else {
		s.exec("CREATE USER ines IDENTIFIED BY '"+password+"'", "GRANT ALL ON weft.* TO ines")
		database, isEncrypted = "weft", "SELECT variable_value <> '' FROM information_schema.session_status WHERE variable_name = 'ssl_version'"
		if !s.isMariaDB() {
			isEncrypted = strings.Replace(isEncrypted, "information_schema", "performance_schema", 1)
		}
		plain, unchecked, checked = "tls=false", "tls=skip-verify", "tls=true"
	}
	as := func(password, host, options string) server {
		address := url.URL{Scheme: s.kind, User: url.UserPassword("ines", password), Host: host + ":" + port, Path: database, RawQuery: options}
		return server{s.T, s.kind, address.String(), s.db}
	}
	as(password, "127.0.0.1", plain).gives(isEncrypted, "0")
	as(password, "127.0.0.1", "").gives(isEncrypted, "1")
	as(password, "localhost", unchecked).gives(isEncrypted, "1")
	as(password, "127.0.0.1", checked).gives(isEncrypted, "1")
	s.ok(as(password, "127.0.0.1", checked).write(with{"table": "signed", "create": true}, numbered(2, "a")))
	s.gives("SELECT count(*) FROM signed", "2")

	certificate := filepath.Join(s.TempDir(), "ca.pem")
	s.ok(os.WriteFile(certificate, loopback.PEM(s), 0o600))
	if s.kind == "mysql" {
		as(password, "127.0.0.1", "ca="+certificate).gives(isEncrypted, "1")
		_, err := as(password, "localhost", "ca="+certificate).query("SELECT 1")
		s.fails(err, "connection: ", "certificate")
		s.exec("ALTER USER ines REQUIRE X509")
		as(password, "127.0.0.1", "ca="+certificate+"&cert="+certificate+"&key="+certificate).gives(isEncrypted, "1")
	} else {
		as(password, "nowhere.invalid", "hostaddr=127.0.0.1&keepalives=1&keepalives_idle=30&gssencmode=disable").gives(isEncrypted, "1")
		as(password, "127.0.0.1", checked+"&sslcrl="+revoke(s, big.NewInt(1))).gives(isEncrypted, "1")
		for options, why := range map[string]string{"gssencmode=require": "no GSS", checked + "&sslcrl=" + revoke(s, nil): "revoked"} {
			_, err := as(password, "127.0.0.1", options).query("SELECT 1")
			s.fails(err, "connection: ", why)
		}
	}

	for why, refused := range map[string]server{"certificate": as(password, "localhost", checked), "ines": as("not h@sh", "127.0.0.1", checked)} {
		_, err := refused.query("SELECT 1")
		s.fails(err, "connection: ", why)
		if err != nil && (strings.Contains(err.Error(), "h@sh") || strings.Contains(err.Error(), "h%40sh")) {
			s.Errorf("the password shows in %v", err)
		}
	}
}

// revoke returns a file that revokes a serial number, or else the server's own.
func revoke(s server, serial *big.Int) string {
	own := loopback.TLS(s).Certificates[0]
	issuer := *own.Leaf
	issuer.KeyUsage = x509.KeyUsageCRLSign
	list, err := x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
		Number: big.NewInt(1), RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: cmp.Or(serial, issuer.SerialNumber), RevocationTime: time.Now()}},
	}, &issuer, own.PrivateKey.(crypto.Signer))
	s.ok(err)
	path := filepath.Join(s.TempDir(), "root.crl")
	s.ok(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: list}), 0o600))
	return path
}
