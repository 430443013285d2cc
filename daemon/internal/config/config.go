// Package config reads the daemon's settings: a file, then WEFT_* variables, then flags.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// DefaultFile is read from the current folder, if it is there and no other is named.
const DefaultFile = "config.toml"

// Config is the daemon's settings. Its paths are absolute, or empty where they may be.
type Config struct {
	Workflows, Plugins, Data, Secrets string
	Recordings                        string // the key audit
	Store                             string // may hold a password
	Listen                            string
	Hosts                             []string
	TLSCert, TLSKey                   string
	Workers                           int
	Memory, MemoryLimit               sdk.ByteSize
	Drain                             time.Duration
	HistoryAge                        time.Duration
	HistorySize                       sdk.ByteSize
	JSONLog, ReadOnly                 bool
	Env, Alert                        string
	OIDC                              OIDC
}

// OIDC is the provider that people sign in with. Without an Issuer there is none.
type OIDC struct {
	Issuer, Client, Secret string
	URL                    string // of the daemon, as browsers reach it; "" to go by each request
	GroupsClaim            string
	Scopes                 []string
	Roles                  map[string]access.Grants // by group
}

type key struct{ fallback, help string }

// keys has every key, as a default is what makes viper look for a key's variable.
var keys = map[string]key{
	"workflows":    {"workflows", "the folder of workflow files"},
	"plugins":      {"plugins", "the folder of executables named weft-plugin-*"},
	"data":         {"weft-data", "the folder that holds the API's token and the SQLite store"},
	"audit":        {"", "the folder for the recordings of audited runs; by default audit in the data folder"},
	"secrets":      {"", "a folder with a file for each secret"},
	"store":        {"", "a postgres:// URL; empty for SQLite in the data folder"},
	"listen":       {"127.0.0.1:7420", "the address to answer on"},
	"hosts":        {"", "further names that the daemon is reached by, with commas between"},
	"readonly":     {"false", "true keeps the canvas and the API from editing workflows"},
	"tls.cert":     {"", "a PEM file of the certificate and its chain, to serve HTTPS"},
	"tls.key":      {"", "a PEM file of the certificate's key"},
	"workers":      {strconv.Itoa(max(2, runtime.NumCPU())), "how many runs may go on at once"},
	"memory":       {engine.DefaultMemory.String(), "one run's budget for buffered rows"},
	"memorylimit":  {"", "the most memory that the process of one run or question may take; by default twice memory, plus 1GiB"},
	"drain":        {"20s", "how long runs may go on once the daemon is asked to stop"},
	"history.age":  {"90d", "how long an ended run is kept"},
	"history.size": {"1GiB", "how much room the ended runs may take"},
	"env":          {"", "the environment, whose env/NAME.toml replaces the defaults of parameters"},
	"alert":        {"", "the workflow that a failed or late run starts, where its own has no alert"},
	"oidc.issuer":  {"", "the URL of an OpenID Connect provider to sign in with"},
	"oidc.client":  {"", "the daemon's client id there"},
	"oidc.secret":  {"", "the client's secret, if it has one"},
	"oidc.url":     {"", "the address that browsers reach the daemon at, if a proxy hides it"},
	"oidc.groups":  {"groups", "the claim that lists a person's groups"},
	"oidc.scopes":  {"profile email", "the scopes to ask for beside openid"},
	"oidc.roles":   {"", "the role of each group, as GROUP=ROLE or GROUP=ROLE:FOLDER"},
	"log":          {"text", "the form of the log: text or json"},
}

var pathKeys = []string{"workflows", "plugins", "data", "audit", "secrets", "tls.cert", "tls.key"}

// Viper folds the case of keys, so readOnly is kept as readonly.
var flagName = strings.NewReplacer(".", "-", "readonly", "read-only", "memorylimit", "memory-limit").Replace

// AddFlags adds --config, and a flag for each of the named keys or, with no names, for every key.
func AddFlags(flags *pflag.FlagSet, names ...string) {
	if flags.Lookup("config") == nil {
		flags.String("config", "", "the config `FILE` (default "+DefaultFile+", if there is one)")
	}
	for name, k := range keys {
		if (len(names) == 0 || slices.Contains(names, name)) && name != "oidc.secret" { // anyone could read a flag
			flags.String(flagName(name), k.fallback, k.help)
			if k.fallback == "false" {
				flags.Lookup(flagName(name)).NoOptDefVal = "true"
			}
		}
	}
}

// Load reads the settings, and reports every mistake in them.
func Load(flags *pflag.FlagSet) (Config, error) {
	v := viper.New()
	file, err := readFile(v, flags.Lookup("config").Value.String())
	if err != nil {
		return Config{}, err
	}
	var mistakes []error
	for _, name := range slices.Sorted(slices.Values(v.AllKeys())) {
		if _, known := keys[name]; !known {
			mistakes = append(mistakes, fmt.Errorf("%s: unknown key %q; %s", file, name, suggest.Hint(name, "the keys", slices.Sorted(maps.Keys(keys)))))
		}
	}
	// A path that the file names starts from the file's own, so the daemon may be started anywhere.
	for _, name := range pathKeys {
		v.SetDefault(name, keys[name].fallback)
		if path := v.GetString(name); path != "" && !filepath.IsAbs(path) {
			var value any = filepath.Join(filepath.Dir(file), path)
			section, inner, nested := strings.Cut(name, ".")
			if nested {
				value = map[string]any{inner: value}
			}
			mistakes = append(mistakes, v.MergeConfigMap(map[string]any{section: value}))
		}
	}
	v.SetEnvKeyReplacer(strings.NewReplacer(".", "_"))
	v.SetEnvPrefix("WEFT")
	v.AutomaticEnv()
	mistakes = append(mistakes, v.BindEnv("readonly", "WEFT_READ_ONLY"), v.BindEnv("memorylimit", "WEFT_MEMORY_LIMIT"))
	for name, k := range keys {
		v.SetDefault(name, k.fallback)
		if flags.Lookup(flagName(name)) != nil {
			mistakes = append(mistakes, v.BindPFlag(name, flags.Lookup(flagName(name))))
		}
	}
	config, err := decode(v)
	return config, errors.Join(append(mistakes, err)...)
}

// readFile returns the path of the file that it read, if any.
func readFile(v *viper.Viper, file string) (string, error) {
	if file == "" {
		if _, err := os.Stat(DefaultFile); errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		file = DefaultFile
	}
	v.SetConfigFile(file)
	v.SetConfigType("toml")
	if err := v.ReadInConfig(); err != nil {
		if placed, ok := errors.AsType[positioned](err); ok {
			line, column := placed.Position()
			return "", fmt.Errorf("%s:%d:%d: this is not valid TOML: %s", file, line, column, strings.TrimPrefix(placed.Error(), "toml: "))
		}
		return "", fmt.Errorf("cannot read the config %s: %w", file, err)
	}
	return file, nil
}

type positioned interface {
	error
	Position() (line, column int)
}
