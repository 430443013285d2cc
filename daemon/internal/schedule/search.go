package schedule

import "time"

// Latest returns the last scheduled time up to until, given one of them. It halves, as there may be millions.
func (s *Schedule) Latest(known, until time.Time) time.Time {
	for bound := until; bound.Sub(known) >= time.Second; {
		middle := known.Add(bound.Sub(known) / 2)
		if later := s.Next(middle); later.IsZero() || later.After(until) {
			bound = middle
		} else {
			known = later
		}
	}
	return known
}

// Previous returns the last scheduled time before the given one, or the zero time.
func (s *Schedule) Previous(before time.Time) time.Time {
	const furthest = 64 * 365 * 24 * time.Hour
	for back := time.Minute; back < furthest; back *= 2 {
		if known := s.Next(before.Add(-back)); !known.IsZero() && known.Before(before) {
			return s.Latest(known, before.Add(-time.Nanosecond))
		}
	}
	return time.Time{}
}

// CatchUp returns the first time from due on that a catchUp setting does not drop. Those up to missedUntil were missed.
func (s *Schedule) CatchUp(setting string, due, missedUntil time.Time) time.Time {
	switch {
	case due.After(missedUntil) || setting == "all":
		return due
	case setting == "none":
		return s.Next(missedUntil)
	default:
		return s.Latest(due, missedUntil)
	}
}
