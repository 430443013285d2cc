package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/daemon/internal/carry"
)

// rewrite changes a file once no run is using it.
func (l Local) rewrite(ctx context.Context, kept *carry.File, change func() error) error {
	defer kept.Unlock()
	if err := kept.Lock(ctx, func() { l.Log.Info("waiting for a run of this workflow to end") }); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return kept.Write()
}

// Accept takes the new shapes of the runs with these parameters or, if there are none, with any.
func (l Local) Accept(ctx context.Context) (_ Accepted, err error) {
	files := []*carry.File{carry.FileOf(l.Path, l.Options.Env, l.Options.Params)}
	if len(l.Options.Params) == 0 {
		if files, err = carry.FilesOf(l.Path, l.Options.Env); err != nil {
			return Accepted{}, err
		}
	}
	nodes := []string{}
	for _, kept := range files {
		if err := l.rewrite(ctx, kept, func() error {
			err := kept.Read()
			nodes = append(nodes, kept.Shapes.Accept()...)
			return err
		}); err != nil {
			return Accepted{}, err
		}
	}
	slices.Sort(nodes)
	return Accepted{slices.Compact(nodes)}, nil
}

// Release ends the hold. With skip, the rows that were handed over count as done.
func (l Local) Release(ctx context.Context, skip bool) error {
	kept := carry.FileOf(l.Path, l.Options.Env, l.Options.Params)
	return l.rewrite(ctx, kept, func() error {
		if err := kept.Read(); err != nil {
			return err
		}
		if kept.Handover == nil {
			return fmt.Errorf("%s is not held, with these parameters", l.Path)
		}
		kept.Release(skip)
		return nil
	})
}

// Reset forgets the state, the shapes and the last success.
func (l Local) Reset(ctx context.Context) error {
	return l.rewrite(ctx, carry.FileOf(l.Path, l.Options.Env, l.Options.Params), func() error { return nil })
}
