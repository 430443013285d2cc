package sqlquery

import (
	"slices"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// sieve lets through the rows that earlier runs have not given.
//
// A row is known by its content. One that has changed, or that has a column such as now(), is known by its identity,
// provided that the row which had that identity does not turn up as it was. So it waits until the end.
type sieve struct {
	give func([]table.Value) error

	earlier    []imprint
	unseen     map[[2]uint64]int // of those, by identity and content
	identities map[uint64]int    // and by identity alone
	recognised int

	waiting        []waitingRow // from the first suspect on, so that the rows keep their order
	suspects       map[uint64]int
	fresh          map[mark]bool // the values of the new rows that share one with an earlier row
	given, changed int
}

type waitingRow struct {
	values   []table.Value
	identity uint64
	suspect  bool
}

func newSieve(earlier []imprint, give func([]table.Value) error) *sieve {
	s := &sieve{give: give, earlier: earlier, unseen: map[[2]uint64]int{}, identities: map[uint64]int{}, suspects: map[uint64]int{}, fresh: map[mark]bool{}}
	for _, p := range earlier {
		s.unseen[[2]uint64{p.identity, p.content}]++
		s.identities[p.identity]++
		s.fresh[p.mark] = false
	}
	return s
}

func (s *sieve) row(p imprint, values []table.Value) error {
	const mostInOrder = 1 << 16
	if whole := [2]uint64{p.identity, p.content}; s.unseen[whole] > 0 {
		s.unseen[whole]--
		s.identities[p.identity]--
		s.recognised++
		return nil
	}
	suspect := s.identities[p.identity] > 0
	if suspect {
		s.suspects[p.identity]++
	} else if _, isShared := s.fresh[p.mark]; isShared {
		s.fresh[p.mark] = true
	}
	if suspect || (len(s.waiting) > 0 && len(s.waiting) < mostInOrder) {
		s.waiting = append(s.waiting, waitingRow{slices.Clone(values), p.identity, suspect})
		return nil
	}
	s.given++
	return s.give(values)
}

// finish gives the rows that waited. It returns the earlier rows that the query did not return, which it may yet.
func (s *sieve) finish(hasKey bool) (absent []imprint, _ error) {
	// A first column is no key once two rows have had one identity, and a new row may then stand where an old one has gone.
	isKeyed := hasKey || len(s.identities) == len(s.earlier)
	for _, row := range s.waiting {
		switch missing := s.identities[row.identity]; {
		case !row.suspect || missing == 0:
			s.given++
			if err := s.give(row.values); err != nil {
				return nil, err
			}
		case !isKeyed || s.suspects[row.identity] > missing:
			return nil, errCannotTell()
		default:
			s.changed++
		}
	}
	isReplaced := !hasKey && s.recognised == 0 && len(s.suspects) == 0 && len(s.earlier) > 0
	for _, p := range s.earlier {
		whole := [2]uint64{p.identity, p.content}
		isReplaced = isReplaced && s.fresh[p.mark]
		if s.unseen[whole] == 0 {
			continue
		}
		s.unseen[whole]--
		if s.suspects[p.identity] > 0 {
			s.suspects[p.identity]--
		} else {
			absent = append(absent, p)
		}
	}
	if isReplaced {
		return nil, errCannotTell() // most likely the first column differs in each run
	}
	return absent, nil
}

func errCannotTell() error {
	return &sdk.Failure{
		Place: sdk.At("cursor"), Code: codeCursor,
		Message: `rows that were read before have changed, and cannot be told from new ones with the same value of the cursor; name the columns that identify a row, as in cursor.key = ["id"]`,
	}
}
