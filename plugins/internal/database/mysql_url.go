package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/sdk"
)

func (a Address) mysqlOptions() (url.Values, error) {
	options, err := url.ParseQuery(a.server.RawQuery)
	for name := range options {
		if !slices.Contains([]string{"socket", "tls", "ca", "cert", "key", "timezone"}, name) {
			err = errors.ErrUnsupported
		}
	}
	switch mode := options.Get("tls"); {
	case err != nil || !slices.Contains([]string{"", "true", "false", "skip-verify", "preferred"}, mode):
		return nil, errors.New("the options of a MySQL url are socket=PATH; tls=true, false, skip-verify or preferred; ca=PATH; cert=PATH with key=PATH; and timezone=ZONE")
	case options.Has("ca") && mode != "" && mode != "true":
		return nil, errors.New("in a MySQL url, ca means tls=true")
	case options.Has("cert") != options.Has("key") || (options.Has("cert") && (mode == "false" || mode == "preferred")):
		return nil, errors.New("in a MySQL url, cert and key go together, and need TLS")
	}
	return options, nil
}

func (a Address) mysqlConfig() (*driver.Config, error) {
	options, err := a.mysqlOptions()
	if err != nil {
		return nil, err
	}
	c, host := driver.NewConfig(), cmp.Or(a.server.Hostname(), "localhost")
	c.User, c.DBName = a.server.User.Username(), strings.TrimPrefix(a.server.Path, "/")
	c.Passwd, _ = a.server.User.Password()
	c.Net, c.Addr = "tcp", net.JoinHostPort(host, cmp.Or(a.server.Port(), "3306"))
	c.Timeout, c.Logger, c.MaxAllowedPacket = connectTimeout, &driver.NopLogger{}, 0 // 0 asks the server
	if options.Has("socket") {
		c.Net, c.Addr = "unix", options.Get("socket")
	}
	if !options.Has("ca") && !options.Has("cert") {
		c.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	} else if c.TLS, err = a.ownTLS(host, options); err != nil {
		return nil, err
	}
	// A TINYINT(1) can hold more than a bool.
	return c, c.Apply(driver.TinyInt1IsBool(false))
}

func (a Address) ownTLS(host string, options url.Values) (*tls.Config, error) {
	path := func(option string) string { return sdk.Info{Dir: a.dir}.Path(options.Get(option)) }
	config := &tls.Config{ServerName: host, InsecureSkipVerify: options.Get("tls") == "skip-verify"}
	if options.Has("ca") {
		text, err := os.ReadFile(path("ca"))
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", options.Get("ca"))
		}
	}
	if !options.Has("cert") {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(path("cert"), path("key"))
	config.Certificates = []tls.Certificate{pair}
	return config, err
}
