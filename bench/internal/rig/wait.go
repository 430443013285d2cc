//go:build linux

package rig

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Sleep ends early if ctx does.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err()
}

// Await asks until the answer is yes. An error counts as no, since the store may be away.
func Await(ctx context.Context, what string, limit time.Duration, ask func() (bool, error)) error {
	for deadline, pause := time.Now().Add(limit), 5*time.Millisecond; ; pause = min(pause*5/4, 200*time.Millisecond) {
		yes, err := ask()
		if yes && err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("waited %s in vain for %s", limit, what), err)
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
