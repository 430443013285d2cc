//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// version is what a whole target says of the run that wrote it.
type version struct{ run, scheduledAt string }

func parseTarget(text string) (v version, whole bool) {
	_, rest, _ := strings.Cut(text, "\n0,")
	firstRow, _, _ := strings.Cut(rest, "\n")
	v.run, v.scheduledAt, _ = strings.Cut(firstRow, ",")
	var want strings.Builder
	want.WriteString("n,run,at\n")
	for n := range targetRows {
		fmt.Fprintf(&want, "%d,%s,%s\n", n, v.run, v.scheduledAt)
	}
	return v, text == want.String()
}

// readings is what a reader saw of the targets.
type readings struct {
	count, torn, wentBack int
	latest                []version // of each target
}

// readTargets reads them again and again, and once more after ctx has ended.
func (s *site) readTargets(ctx context.Context, targets int) readings {
	seen := readings{latest: make([]version, targets)}
	for last := false; !last; {
		last = rig.Sleep(ctx, 25*time.Millisecond) != nil
		for i, before := range seen.latest {
			text, err := os.ReadFile(s.target(i))
			if errors.Is(err, fs.ErrNotExist) && before.run == "" {
				continue
			}
			seen.count++
			now, whole := parseTarget(string(text))
			if !whole {
				seen.torn++
				continue
			}
			seen.latest[i] = now
			if now.scheduledAt < before.scheduledAt {
				seen.wentBack++
			}
		}
	}
	return seen
}
