package web

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/panics"
)

// Concurrently calls do for each number below count, so many at a time, and starts no more once one has failed.
// Those under way are left to finish, so that what was sent is known.
func Concurrently(ctx context.Context, count, atOnce int, do func(i int) error) error {
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < count && going.Err() == nil; i++ {
		group.Go(func() error {
			if going.Err() == nil {
				return panics.Catch(func() error { return do(i) })
			}
			return nil
		})
	}
	return cmp.Or(panics.Resume(group.Wait()), ctx.Err())
}
