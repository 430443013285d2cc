//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// rate has more and more trivial workflows fall due each second, until the daemon no longer keeps up.
func rate(ctx context.Context, s *site) error {
	const workers, step, window = 8, 50, 6 * time.Second
	d, err := s.serveLoaded(ctx, workers, func(int) string { return trivial })
	if err != nil {
		return err
	}
	fmt.Printf("rate on %s, with one daemon and %d workers:\n", *store, workers)
	sustained := 0
	for offered := step; offered <= loadWorkflows; offered += step {
		for i := sustained; i < offered; i++ {
			if err := s.put(i, "@every 1s", trivial); err != nil {
				return err
			}
		}
		// Both counts are taken just before a second's runs fall due, when those of the last should have ended.
		began := time.Now().Add(time.Second).Truncate(time.Second).Add(950 * time.Millisecond)
		before, err := s.countersAt(ctx, d, began)
		if err != nil {
			return err
		}
		after, err := s.countersAt(ctx, d, began.Add(window))
		if err != nil {
			return err
		}
		runs := max(after.ended-before.ended, 1)
		each := func(total int) float64 { return float64(total) / float64(runs) }
		fmt.Printf("  %d due and %.0f ended a second, %d waiting; each run: %.1f ms in the daemon and its workers",
			offered, float64(runs)/window.Seconds(), after.waiting, each(int((after.daemonTime - before.daemonTime).Milliseconds())))
		if s.postgres != nil {
			fmt.Printf(", %.1f ms in Postgres, %.1f transactions (%.1f that write), %.1f KiB of WAL; %d connections",
				each(int((after.postgresTime - before.postgresTime).Milliseconds())), each(after.transactions-before.transactions),
				each(after.writes-before.writes), each(after.walBytes-before.walBytes)/1024, after.connections)
		}
		fmt.Println()
		if float64(runs) < 0.99*float64(offered)*window.Seconds() || after.waiting > offered {
			break
		}
		sustained = offered
	}
	fmt.Printf("  it sustained %d runs a second\n", sustained)
	failed, err := s.count(countEnded + ` AND status <> 'succeeded'`)
	s.require(failed == 0, "%d runs did not succeed", failed)
	if err != nil {
		return err
	}
	return d.Stop(ctx)
}

type counters struct {
	ended, waiting                              int
	transactions, writes, walBytes, connections int
	daemonTime, postgresTime                    time.Duration
}

func (s *site) countersAt(ctx context.Context, d *daemon, at time.Time) (c counters, _ error) {
	if err := rig.Sleep(ctx, time.Until(at)); err != nil {
		return c, err
	}
	for _, pid := range append(rig.Children(d.Process.Pid), d.Process.Pid) {
		c.daemonTime += rig.ProcessorTime(pid)
	}
	if err := s.db.QueryRow(`SELECT (`+countEnded+`), (`+countUnfinished+`)`).Scan(&c.ended, &c.waiting); err != nil || s.postgres == nil {
		return c, err
	}
	var backend int
	err := s.db.QueryRow(`
		SELECT xact_commit + xact_rollback, txid_snapshot_xmax(txid_current_snapshot()), (pg_current_wal_lsn() - '0/0')::bigint,
			(SELECT count(*) FROM pg_stat_activity WHERE application_name = 'weft'), pg_backend_pid()
		FROM pg_stat_database WHERE datname = current_database()`).Scan(&c.transactions, &c.writes, &c.walBytes, &c.connections, &backend)
	if err != nil {
		return c, err
	}
	for _, pid := range rig.Children(rig.Parent(backend)) {
		c.postgresTime += rig.ProcessorTime(pid)
	}
	return c, nil
}
