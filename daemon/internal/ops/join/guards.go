package join

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (s *side) limitFailure(limit int64) error {
	failure := sdk.Failf("buildSideRowLimit", "the %s side has %d rows, more than the buildSideRowLimit of %d; raise it, or set it to 0 for no limit", s.name, s.rows, limit)
	failure.Fields = table.Record{
		{Name: "side", Value: table.TextValue(s.name)}, {Name: "rows", Value: table.IntValue(s.rows)}, {Name: "limit", Value: table.IntValue(limit)},
	}
	return failure
}

func (s *side) guardFailure() error {
	switch err := s.repeats.finish(); {
	case err != nil:
		return err
	case s.repeats != nil && s.repeats.count > 0:
		return s.repeats.failure("unique", s.name, "the keys of the %s side must be unique, but %d of its rows repeat one: %s; add the rest of the key, or use distinct first")
	case s.mustMatch && s.unmatched.count > 0:
		return s.unmatched.failure("mustMatch", s.name, "every row of the %s side must match (mustMatch), but %d found none: %s")
	}
	return nil
}

func (j *join) logMatches(log *slog.Logger, left, right *side) {
	matched := func(s *side) int64 { return s.rows - s.unmatched.count }
	if j.filters() && !j.OneToOne && !right.mustMatch {
		// A row's search ends at its first match, so the right's matches are not known.
		log.Info(fmt.Sprintf("matched %d of %d left rows against %d right rows", matched(left), left.rows, right.rows))
	} else {
		log.Info(fmt.Sprintf("matched %d of %d left rows and %d of %d right rows", matched(left), left.rows, matched(right), right.rows))
	}
	if matched(left) == 0 && left.rows+right.rows > 0 && j.JoinType != "anti" {
		log.Warn(fmt.Sprintf("no row matched; left keys: %s; right keys: %s; lower, trim or toNumber in a key evens out case, spaces and zeros", &left.unmatched, &right.unmatched))
	}
}

// keySamples counts rows, and keeps the first few different keys among them.
type keySamples struct {
	count int64
	keys  []string
}

func (s *keySamples) add(keys []*table.Column, row int) {
	const lookedAt = 1000
	if s.count++; s.count <= lookedAt {
		s.sample(keys, row)
	}
}

func (s *keySamples) sample(keys []*table.Column, row int) {
	const kept = 5
	if len(s.keys) == kept {
		return
	}
	parts := make([]string, len(keys))
	for i, part := range keys {
		parts[i] = string(part.Value(row).AppendJSON(nil))
	}
	key := strings.Join(parts, ", ")
	if len(parts) > 1 {
		key = "(" + key + ")"
	}
	const longest = 200
	key = excerpt.Cut(key, longest)
	if !slices.Contains(s.keys, key) {
		s.keys = append(s.keys, key)
	}
}

func (s *keySamples) String() string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(s.keys)), ", "), "none")
}

func (s *keySamples) failure(code, side, format string) error {
	failure := sdk.Failf(code, format, side, s.count, s)
	failure.Fields = table.Record{
		{Name: "side", Value: table.TextValue(side)}, {Name: "rows", Value: table.IntValue(s.count)}, {Name: "keys", Value: table.TextValue(s.String())},
	}
	return failure
}

// repeats finds the rows of a side whose key came before. A nil one finds nothing.
type repeats struct {
	keySamples
	side  *side
	seen  *table.KeySet
	claim *spill.Claim
	// Once seen has outgrown memory it stays as it is, and the keys that it lacks wait here until the end.
	later *spill.Shuffle
	full  bool
}

func newRepeats(ctx context.Context, s *side) *repeats {
	r := &repeats{side: s, seen: s.newKeySet(), claim: s.budget.Claim()}
	r.later = spill.NewShuffle(ctx, s.budget, s.keySchema(), func(keys *table.Batch) []int32 {
		return r.seen.Hash(keys.Columns()[:len(s.parts)]...)
	})
	return r
}

func (r *repeats) note(keys []*table.Column) error {
	switch {
	case r == nil:
		return nil
	case !r.full:
		r.addTo(r.seen, keys)
		r.full = !r.claim.Resize(2 * int64(r.seen.Size()))
		return nil
	}
	var unseen []int32
	for row, key := range r.seen.Find(keys...) {
		if key >= 0 {
			r.add(keys, row)
		} else {
			unseen = append(unseen, int32(row))
		}
	}
	return r.later.Write(table.NewBatch(r.side.keySchema(), keys, keys[0].Len()).Take(unseen))
}

func (r *repeats) addTo(seen *table.KeySet, keys []*table.Column) {
	next := int32(seen.Len())
	for row, key := range seen.Add(keys...) {
		if key == next {
			next++
		} else if key >= 0 {
			r.add(keys, row)
		}
	}
}

func (r *repeats) finish() error {
	if r == nil {
		return nil
	}
	return r.later.Each(func(part table.Reader) error {
		seen := r.side.newKeySet()
		return table.Each(part, func(keys *table.Batch) error {
			r.addTo(seen, keys.Columns()[:len(r.side.parts)])
			return nil
		})
	})
}

func (r *repeats) close() {
	if r != nil {
		r.claim.Release()
		r.later.Close()
	}
}
