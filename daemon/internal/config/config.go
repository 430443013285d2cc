// Package config reads the daemon's settings: a file, then WEFT_* variables, then flags.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// DefaultFile is read from the current folder, if it is there and no other is named.
const DefaultFile = "config.toml"

// Config is the daemon's settings. Its folders are absolute.
type Config struct {
	Workflows, Plugins, Data string
	Listen                   string
	Workers                  int
	Memory                   sdk.ByteSize
}

type key struct{ fallback, help string }

// keys has every key, as a default is what makes viper look for a key's variable.
var keys = map[string]key{
	"workflows": {"workflows", "the folder of workflow files"},
	"plugins":   {"plugins", "the folder of executables named weft-plugin-*"},
	"data":      {"weft-data", "the folder that holds the history"},
	"listen":    {"127.0.0.1:7420", "the address to answer on"},
	"workers":   {strconv.Itoa(max(2, runtime.NumCPU())), "how many runs may go on at once"},
	"memory":    {engine.DefaultMemory.String(), "one run's budget for buffered rows"},
	"store":     {"", "where the history is kept; empty for embedded SQLite"},
}

// AddFlags adds --config, and a flag for each of the named keys or, with no names, for every key.
func AddFlags(flags *pflag.FlagSet, names ...string) {
	flags.String("config", "", "the config `FILE` (default "+DefaultFile+", if there is one)")
	for name, k := range keys {
		if len(names) == 0 || slices.Contains(names, name) {
			flags.String(name, k.fallback, k.help)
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
	// A folder that the file names starts from the file's own, so the daemon may be started anywhere.
	for _, name := range []string{"workflows", "plugins", "data"} {
		v.SetDefault(name, keys[name].fallback)
		if folder := v.GetString(name); !filepath.IsAbs(folder) {
			mistakes = append(mistakes, v.MergeConfigMap(map[string]any{name: filepath.Join(filepath.Dir(file), folder)}))
		}
	}
	v.SetEnvPrefix("WEFT")
	v.AutomaticEnv()
	for name, k := range keys {
		if v.SetDefault(name, k.fallback); flags.Lookup(name) != nil {
			mistakes = append(mistakes, v.BindPFlag(name, flags.Lookup(name)))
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

func decode(v *viper.Viper) (Config, error) {
	var mistakes []error
	folder := func(name string) string {
		path, err := filepath.Abs(v.GetString(name))
		mistakes = append(mistakes, err)
		return path
	}
	config := Config{Workflows: folder("workflows"), Plugins: folder("plugins"), Data: folder("data"), Listen: v.GetString("listen")}
	var err error
	if config.Workers, err = strconv.Atoi(v.GetString("workers")); err != nil || config.Workers < 1 || config.Workers > 1000 {
		mistakes = append(mistakes, fmt.Errorf("workers must be a whole number from 1 to 1000, not %q", v.GetString("workers")))
	}
	if err := config.Memory.UnmarshalText([]byte(v.GetString("memory"))); err != nil {
		mistakes = append(mistakes, fmt.Errorf("memory: %w", err))
	}
	if _, _, err := net.SplitHostPort(config.Listen); err != nil {
		mistakes = append(mistakes, fmt.Errorf(`listen must be a host and port such as "127.0.0.1:7420", not %q`, config.Listen))
	}
	if v.GetString("store") != "" { // not quoted, as it may hold a password
		mistakes = append(mistakes, errors.New("store must be empty: this weft keeps its history in embedded SQLite only"))
	}
	return config, errors.Join(mistakes...)
}
