package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/viper"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// decoder reads each value as a text, since viper would take a bare 30 for 30 nanoseconds.
type decoder struct {
	*viper.Viper
	mistakes []error
}

func decode(v *viper.Viper) (Config, error) {
	d := &decoder{Viper: v}
	d.rejectCollections()
	config := Config{
		Workflows: d.path("workflows"), Plugins: d.path("plugins"), Data: d.path("data"),
		Secrets: d.optionalPath("secrets"), TLSCert: d.optionalPath("tls.cert"), TLSKey: d.optionalPath("tls.key"),
		Store: v.GetString("store"), Listen: v.GetString("listen"), Hosts: d.hosts(),
		Memory: d.size("memory"), HistorySize: d.size("history.size"),
		Drain: d.duration("drain", 0), HistoryAge: d.duration("history.age", time.Second),
		JSONLog: v.GetString("log") == "json",
	}
	config.Recordings = cmp.Or(d.optionalPath("audit"), filepath.Join(config.Data, "audit"))
	config.MemoryLimit = 2*config.Memory + 1<<30
	if v.GetString("memorylimit") != "" {
		config.MemoryLimit = d.size("memorylimit")
		if config.MemoryLimit <= config.Memory {
			d.reject("memoryLimit must be more than memory, which is %s", config.Memory)
		}
	}
	config.Env, config.Alert, config.OIDC = v.GetString("env"), v.GetString("alert"), d.oidc()
	d.mistakes = append(d.mistakes, workflow.CheckEnv(config.Env))
	var err error
	if config.Workers, err = strconv.Atoi(v.GetString("workers")); err != nil || config.Workers < 1 || config.Workers > 1000 {
		d.reject("workers must be a whole number from 1 to 1000, not %q", v.GetString("workers"))
	}
	if config.ReadOnly, err = strconv.ParseBool(v.GetString("readonly")); err != nil {
		d.reject("readOnly must be true or false, not %q", v.GetString("readonly"))
	}
	if _, _, err := net.SplitHostPort(config.Listen); err != nil {
		d.reject(`listen must be a host and port such as "127.0.0.1:7420", not %q`, config.Listen)
	}
	if scheme, _, _ := strings.Cut(config.Store, "://"); config.Store != "" && scheme != "postgres" && scheme != "postgresql" {
		d.reject("store must be empty for SQLite, or a URL that starts with postgres://") // not quoted, as it may hold a password
	}
	if (config.TLSCert == "") != (config.TLSKey == "") {
		d.reject("tls.cert and tls.key go together; give both or neither")
	}
	if form := v.GetString("log"); form != "text" && form != "json" {
		d.reject(`log must be "text" or "json", not %q`, form)
	}
	return config, errors.Join(d.mistakes...)
}

func (d *decoder) reject(format string, args ...any) {
	d.mistakes = append(d.mistakes, fmt.Errorf(format, args...))
}

// rejectCollections finds the values that viper would read as an empty text, which for store means SQLite.
func (d *decoder) rejectCollections() {
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		switch d.Get(name).(type) {
		case map[string]any:
			d.reject("%s takes a value, not a table", name)
		case []any:
			if name != "hosts" && name != "oidc.roles" && name != "oidc.scopes" {
				d.reject("%s takes one value, not a list", name)
			}
		}
	}
}

// path refuses an empty one, which would be whatever folder the daemon is started in.
func (d *decoder) path(name string) string {
	if d.Get(name) == "" {
		d.reject("%s must name a folder; leave it out for %q", name, keys[name].fallback)
	}
	path, err := filepath.Abs(d.GetString(name))
	d.mistakes = append(d.mistakes, err)
	return path
}

func (d *decoder) optionalPath(name string) string {
	if d.GetString(name) == "" {
		return ""
	}
	return d.path(name)
}

func (d *decoder) size(name string) (size sdk.ByteSize) {
	if err := size.UnmarshalText([]byte(d.GetString(name))); err != nil {
		d.reject("%s: %w", name, err)
	}
	return size
}

// ParseDuration also takes whole days, as in 90d.
func ParseDuration(text string) (time.Duration, error) {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(count, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

func (d *decoder) duration(name string, least time.Duration) time.Duration {
	text := d.GetString(name)
	length, err := ParseDuration(text)
	if err != nil || length < least {
		d.reject(`%s must be a length of time of at least %s, with its unit, such as "20s", "12h" or "30d", not %q`, name, least, text)
	}
	return length
}

func (d *decoder) hosts() (hosts []string) {
	for host := range strings.FieldsFuncSeq(strings.Join(d.GetStringSlice("hosts"), ","), func(r rune) bool { return r == ',' }) {
		if strings.ContainsAny(host, "/*") || (strings.Contains(host, ":") && net.ParseIP(host) == nil) {
			d.reject(`hosts takes whole names with no scheme or port, such as "weft.example.com", not %q`, host)
		}
		hosts = append(hosts, strings.ToLower(host))
	}
	return hosts
}

func (d *decoder) oidc() OIDC {
	o := OIDC{
		Issuer: d.GetString("oidc.issuer"), Client: d.GetString("oidc.client"), Secret: d.GetString("oidc.secret"),
		URL: strings.TrimSuffix(d.GetString("oidc.url"), "/"), GroupsClaim: d.GetString("oidc.groups"),
		Scopes: d.GetStringSlice("oidc.scopes"), Roles: map[string]access.Grants{},
	}
	for _, rule := range d.GetStringSlice("oidc.roles") {
		at := strings.LastIndex(rule, "=") // a directory's name for a group has some too
		if at <= 0 {
			d.reject(`oidc.roles takes texts like "finance=operator" or "finance=operator:FOLDER", not %q`, rule)
			continue
		}
		grant, err := access.ParseGrant(rule[at+1:])
		if err != nil {
			d.reject("oidc.roles: %w", err)
		}
		o.Roles[rule[:at]] = append(o.Roles[rule[:at]], grant)
	}
	if o.Issuer == "" && o.Client == "" {
		return o
	}
	if o.Issuer == "" || o.Client == "" || len(o.Roles) == 0 {
		d.reject("oidc.issuer, oidc.client and oidc.roles go together; give all or none")
	}
	if issuer, err := url.Parse(o.Issuer); o.Issuer != "" && (err != nil || (issuer.Scheme != "https" && !isLoopback(issuer.Hostname()))) {
		d.reject("oidc.issuer must be an https:// URL, unless it is on this machine, not %q", o.Issuer)
	}
	if own, err := url.Parse(o.URL); o.URL != "" && (err != nil || own.Host == "" || own.Path != "") {
		d.reject(`oidc.url must be like "https://weft.example.com", not %q`, o.URL)
	}
	return o
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
