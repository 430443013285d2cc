// Package libpq applies the options and variables of Postgres's own client that pgx lacks. pgx would send such an
// option to the server, which refuses it, and would pass over the variable.
package libpq

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// variables has each option, with its variable if it has one.
var variables = map[string]string{
	"hostaddr": "PGHOSTADDR", "gssencmode": "PGGSSENCMODE", "requiressl": "PGREQUIRESSL", "requirepeer": "PGREQUIREPEER",
	"sslcrl": "PGSSLCRL", "sslcrldir": "PGSSLCRLDIR",
	"ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION", "ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
	"keepalives": "", "keepalives_idle": "", "keepalives_interval": "", "keepalives_count": "", "fallback_application_name": "",
	// These change nothing that a user could depend on.
	"sslcompression": "", "gsslib": "", "gssdelegation": "", "load_balance_hosts": "",
}

type options map[string]string

// Complete changes a config that pgx has parsed.
func Complete(config *pgconn.Config) error {
	given := options{}
	for name, variable := range variables {
		given[name] = cmp.Or(config.RuntimeParams[name], os.Getenv(variable))
		delete(config.RuntimeParams, name)
	}
	if name := given["fallback_application_name"]; name != "" && config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = name
	}
	switch mode := given["gssencmode"]; {
	case mode != "" && mode != "disable" && mode != "prefer":
		return errors.New(`weft has no GSS encryption, so gssencmode must be "disable" or "prefer"; use sslmode for TLS`)
	case given["requirepeer"] != "":
		return errors.New("weft cannot check requirepeer")
	case given["requiressl"] == "1":
		config.Fallbacks = slices.DeleteFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return f.TLSConfig == nil })
		if config.TLSConfig == nil && !strings.HasPrefix(config.Host, "/") {
			return errors.New("requiressl and sslmode disagree")
		}
	}
	return cmp.Or(given.useAddresses(config), given.keepAlive(config), given.secure(config))
}

// useAddresses leaves each host's name for its certificate.
func (o options) useAddresses(config *pgconn.Config) error {
	if o["hostaddr"] == "" {
		return nil
	}
	addresses, hosts := strings.Split(o["hostaddr"], ","), []string{config.Host}
	for _, f := range config.Fallbacks {
		hosts = append(hosts, f.Host)
	}
	if hosts = slices.Compact(hosts); len(hosts) != len(addresses) || strings.HasPrefix(config.Host, "/") {
		return errors.New("hostaddr needs a host's name in the url for each of its addresses")
	}
	lookUp := config.LookupFunc
	config.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		return lookUp(ctx, cmp.Or(addresses[slices.Index(hosts, host)], host))
	}
	return nil
}

func (o options) keepAlive(config *pgconn.Config) error {
	numbers := map[string]int{"keepalives": 1}
	for name, text := range o {
		if strings.HasPrefix(name, "keepalives") && text != "" {
			var err error
			if numbers[name], err = strconv.Atoi(text); err != nil {
				return fmt.Errorf("%s must be a whole number", name)
			}
		}
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable: numbers["keepalives"] != 0, Count: numbers["keepalives_count"],
		Idle: time.Duration(numbers["keepalives_idle"]) * time.Second, Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
	}}
	config.DialFunc = dialer.DialContext
	return nil
}

var versions = map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}

func (o options) secure(config *pgconn.Config) error {
	least, knowsLeast := versions[strings.ToLower(o["ssl_min_protocol_version"])]
	most, knowsMost := versions[strings.ToLower(o["ssl_max_protocol_version"])]
	if !knowsLeast || !knowsMost {
		return errors.New(`a version of TLS is written like "TLSv1.3"`)
	}
	revoked, err := readRevocations(o["sslcrl"], o["sslcrldir"])
	for _, f := range append([]*pgconn.FallbackConfig{{TLSConfig: config.TLSConfig}}, config.Fallbacks...) {
		if f.TLSConfig != nil {
			f.TLSConfig.MinVersion, f.TLSConfig.MaxVersion, f.TLSConfig.VerifyConnection = least, most, revoked.check
		}
	}
	return err
}

type revocations []*x509.RevocationList

func readRevocations(file, folder string) (lists revocations, _ error) {
	var paths []string
	if home, err := os.UserHomeDir(); file == "" && folder == "" && err == nil {
		paths, _ = filepath.Glob(filepath.Join(home, ".postgresql", "root.crl"))
	} else if folder != "" {
		paths, _ = filepath.Glob(filepath.Join(folder, "*.r[0-9]")) // as "openssl rehash" names them
	}
	if file != "" {
		paths = append(paths, file)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		before := len(lists)
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if list, err := x509.ParseRevocationList(block.Bytes); err == nil {
				lists = append(lists, list)
			}
		}
		if len(lists) == before {
			return nil, fmt.Errorf("%s holds no revocation list in PEM", path)
		}
	}
	return lists, nil
}

func (lists revocations) check(state tls.ConnectionState) error {
	for _, list := range lists {
		for _, certificate := range state.PeerCertificates {
			isListed := slices.ContainsFunc(list.RevokedCertificateEntries, func(e x509.RevocationListEntry) bool { return e.SerialNumber.Cmp(certificate.SerialNumber) == 0 })
			if isListed && bytes.Equal(list.RawIssuer, certificate.RawIssuer) {
				return errors.New("the server's certificate has been revoked")
			}
		}
	}
	return nil
}
