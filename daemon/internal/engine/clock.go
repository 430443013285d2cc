package engine

import (
	"sync"
	"time"
)

// clock measures a timeout, and stands still while its owner waits on a wire. A nil clock never runs out.
type clock struct {
	mu      sync.Mutex
	left    time.Duration
	since   time.Time
	waiters int
	timer   *time.Timer
}

func startClock(limit time.Duration, expire func()) *clock {
	if limit == 0 {
		return nil
	}
	return &clock{left: limit, since: time.Now(), timer: time.AfterFunc(limit, expire)}
}

func (c *clock) pause() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiters++; c.waiters == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
}

func (c *clock) resume() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiters--; c.waiters == 0 {
		c.since = time.Now()
		c.timer.Reset(c.left)
	}
}

func (c *clock) stop() { c.pause() }
