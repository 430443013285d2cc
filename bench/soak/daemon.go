//go:build linux

package main

import (
	"context"
	"strconv"

	"github.com/weft/weft/bench/internal/rig"
)

// daemon is a weft serve process, with the faults that it met.
type daemon struct {
	*rig.Daemon
	hits []hit
}

func (s *site) serve(ctx context.Context, workers int) (*daemon, error) {
	started, err := rig.Serve(ctx, s.command("serve", "--workers", strconv.Itoa(workers)))
	if started == nil {
		return nil, err
	}
	d := &daemon{Daemon: started}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.daemons = append(s.daemons, d)
	return d, err
}
