package pluginhost

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft/weft/sdk"
)

const scanInterval = 2 * time.Second

// Catalog is weft's own node types, and those of the plugins in a folder.
type Catalog struct {
	folder  Folder
	log     *slog.Logger
	types   atomic.Pointer[[]sdk.NodeType]
	plugins atomic.Pointer[[]Plugin]
	told    map[string]bool // what the last scan had to say; nil before the first
}

// NewCatalog scans the folder once, and logs each refusal.
func NewCatalog(ctx context.Context, folder string, own []sdk.NodeType, log *slog.Logger) *Catalog {
	c := &Catalog{folder: Folder{Path: folder, Reserved: own}, log: log}
	c.types.Store(&own)
	c.plugins.Store(new([]Plugin))
	c.scan(ctx)
	return c
}

// Types never waits, so a plugin that hangs as it starts holds up no run.
func (c *Catalog) Types() []sdk.NodeType { return *c.types.Load() }

// Plugins returns those of the folder that are not refused.
func (c *Catalog) Plugins() []Plugin { return *c.plugins.Load() }

// Watch follows the folder until ctx ends.
func (c *Catalog) Watch(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(scanInterval):
			c.scan(ctx)
		}
	}
}

func (c *Catalog) scan(ctx context.Context) {
	plugins, err := c.folder.Scan(ctx)
	if ctx.Err() != nil {
		return
	}
	told := map[string]bool{}
	tell := func(level slog.Level, message string) {
		told[message] = true
		if !c.told[message] && (c.told != nil || level > slog.LevelInfo) {
			c.log.Log(ctx, level, message)
		}
	}
	types := slices.Clone(c.folder.Reserved)
	for _, p := range plugins {
		types = append(types, p.Types()...)
		if p.Refusal != nil {
			tell(slog.LevelError, fmt.Sprintf("plugin %s is refused: %v", p.Path, p.Refusal))
		} else {
			tell(slog.LevelInfo, fmt.Sprintf("found plugin %s, whose SHA-256 is %s", p.Path, p.Checksum))
		}
	}
	if err != nil {
		tell(slog.LevelError, err.Error())
	} else {
		c.plugins.Store(new(slices.DeleteFunc(plugins, func(p Plugin) bool { return p.Refusal != nil })))
		c.types.Store(&types)
	}
	c.told = told
}
