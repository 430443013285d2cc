//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// startUntilMoment starts a run, and returns once the fault is due.
func (s *site) startUntilMoment(ctx context.Context, f fault) error {
	reads, err := watchReads(s.input(f.format))
	if err != nil {
		return err
	}
	defer reads.Close()
	if err := s.runner.start(ctx, f.format); err != nil {
		return err
	}
	if f.hitsInput() {
		// A file that is cut before it is opened is just a short file. Reading is a small, early part of the run.
		if _, err := reads.Read(make([]byte, 4096)); err != nil {
			return err
		}
		return rig.Sleep(ctx, time.Duration(f.moment*f.moment*float64(s.usual)/30))
	}
	r, err := s.awaitRun(ctx, run.hasStarted)
	if err != nil {
		return err
	}
	return rig.Sleep(ctx, time.Until(time.UnixMilli(r.started).Add(time.Duration(f.moment*float64(s.usual)))))
}

// watchReads returns a file that has something to read once path has been read.
func watchReads(path string) (*os.File, error) {
	descriptor, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	events := os.NewFile(uintptr(descriptor), "the reads of "+path)
	_, err = syscall.InotifyAddWatch(descriptor, path, syscall.IN_ACCESS)
	if err = errors.Join(err, events.SetReadDeadline(time.Now().Add(2*time.Minute))); err != nil {
		events.Close()
		return nil, err
	}
	return events, nil
}

// inflict returns when the fault struck, or the zero time if it found nothing to strike. Postgres and the disk are
// back when it returns, but a daemon is not.
func (s *site) inflict(ctx context.Context, f fault, spoilInput func() error) (time.Time, error) {
	at := time.Now()
	switch f.kind {
	case killDaemon, killCommand:
		s.runner.kill()
		return at, nil
	case killPlugin, killWorker, killSessions:
		return s.killProcesses(ctx, f)
	case crashDatabase:
		s.postgres.Crash()
		if err := s.postgres.Start(); err != nil {
			return at, err
		}
		// The driver's own connections broke too.
		s.database.SetMaxIdleConns(0)
		s.database.SetMaxIdleConns(2)
		return at, nil
	case fillDisk:
		return s.fillDisk(ctx)
	}
	err := spoilInput()
	return time.Now(), err
}

func (s *site) killProcesses(ctx context.Context, f fault) (at time.Time, _ error) {
	_, err := s.awaitRun(ctx, func(r run) bool {
		for _, pid := range s.victims(f) {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				at = time.Now()
			}
		}
		return !at.IsZero() || r.hasEnded()
	})
	return at, err
}

func (s *site) victims(f fault) (pids []int) {
	switch f.kind {
	case killSessions:
		return rig.Descendants(s.sftp.Process.Pid)
	case killWorker:
		pids = slices.DeleteFunc(rig.Children(s.runner.process()), func(pid int) bool { return !rig.IsWorker(pid) })
	default:
		pids = rig.Plugins(s.runner.process())
	}
	if len(pids) == 0 {
		return nil
	}
	return pids[int(f.choice*float64(len(pids))):][:1]
}

// fillDisk keeps the disk full until the run ends, or for twice its usual length, since it may be waiting for its store.
func (s *site) fillDisk(ctx context.Context) (at time.Time, _ error) {
	ballast, err := os.Create(s.path("disk/ballast"))
	if err != nil {
		return at, err
	}
	defer os.Remove(ballast.Name())
	defer ballast.Close()
	for block := make([]byte, 1<<20); ; {
		if _, err := ballast.Write(block); err == nil {
			continue
		} else if !errors.Is(err, syscall.ENOSPC) {
			return at, err
		}
		if at.IsZero() {
			at = time.Now()
		}
		if r, _ := s.runner.latest(); r.hasEnded() || time.Since(at) > 2*s.usual {
			return at, nil
		}
		if err := rig.Sleep(ctx, 20*time.Millisecond); err != nil {
			return at, err
		}
	}
}

// spoiler makes the bytes beforehand, or the file would have been read by the time they were ready.
func (s *site) spoiler(f fault) func() error {
	path := s.input(f.format)
	if !f.hitsInput() {
		return nil
	} else if f.kind == truncateInput {
		size := len(orders(f.format, s.edition, int(f.choice*orderRows)))
		return func() error { return os.Truncate(path, int64(size)) }
	}
	foreign := orders(f.format, firstNumber+s.edition, orderRows) // an edition that no target may ever hold
	if f.kind == replaceInput {
		err := os.WriteFile(path+".new", foreign, 0o600)
		return func() error { return errors.Join(err, os.Rename(path+".new", path)) }
	}
	return func() error { return rewrite(path, foreign, f.choice < 0.5) }
}

func rewrite(path string, text []byte, keepTime bool) error {
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil || !keepTime {
		return err
	}
	return os.Chtimes(path, time.Time{}, before.ModTime())
}
