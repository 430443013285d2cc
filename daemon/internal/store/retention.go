package store

import (
	"context"
	"errors"
	"time"
)

const (
	prunedAtOnce = 500
	// ArrivalMemory is how long a file that has had its run is remembered after it was last seen.
	ArrivalMemory = 90 * 24 * time.Hour
)

// Prune deletes the runs that ended before a time, and then the earliest ended of the others until they fit in a
// number of bytes. It returns how many it deleted.
func (s *Store) Prune(ctx context.Context, endedBefore time.Time, mostBytes int64) (deleted int, _ error) {
	var held int64
	if _, err := s.get(ctx, `SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM runs WHERE ended_at IS NOT NULL`, nil, &held); err != nil {
		return 0, err
	}
	for {
		count, err := s.pruneSome(ctx, endedBefore, mostBytes, &held)
		deleted += count
		if err != nil {
			return deleted, err
		} else if count < prunedAtOnce {
			break
		}
	}
	err := errors.Join(
		s.exec(ctx, `DELETE FROM activity WHERE happened_at < $1`, endedBefore),
		s.exec(ctx, `DELETE FROM credentials WHERE kind <> $1 AND expires_at < $2`, Token, time.Now()),
		s.exec(ctx, `DELETE FROM workers WHERE seen_at < {now} - $1`, time.Hour.Milliseconds()),
		s.exec(ctx, `DELETE FROM arrivals WHERE seen_at < {now} - $1`, ArrivalMemory.Milliseconds()))
	if deleted == 0 || err != nil {
		return deleted, err
	}
	// The test of age spares a text that is being adopted again at this moment.
	if err := s.exec(ctx, `
		DELETE FROM sources WHERE adopted_at < {now} - $1 AND NOT EXISTS (SELECT 1 FROM workflows WHERE source = hash)
			AND hash IN (SELECT hash FROM sources EXCEPT SELECT source FROM runs)`, patience.Milliseconds()); err != nil {
		return deleted, err
	}
	return deleted, s.dialect.compact(ctx, s.session)
}

func (s *Store) pruneSome(ctx context.Context, endedBefore time.Time, mostBytes int64, held *int64) (count int, _ error) {
	type ended struct {
		seq, bytes int64
		at         time.Time
	}
	err := s.transact(ctx, func(ctx context.Context, tx *transaction) error {
		earliest, err := list(ctx, tx.session, `SELECT seq, bytes, ended_at FROM runs WHERE ended_at IS NOT NULL ORDER BY ended_at LIMIT $1`,
			[]any{prunedAtOnce}, func(run *ended) []any { return []any{&run.seq, &run.bytes, instant{&run.at}} })
		for _, run := range earliest {
			if err != nil || (!run.at.Before(endedBefore) && *held <= mostBytes) {
				break
			}
			*held, count, err = *held-run.bytes, count+1, tx.exec(ctx, `DELETE FROM runs WHERE seq = $1`, run.seq)
		}
		return err
	})
	return count, err
}
