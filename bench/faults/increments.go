//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
)

// These targets do not simply take the latest edition: two appends, a history, and a file for each group.

const fewRows, parts = 300, 3

// appendedEdition fails if a row is missing or doubled.
func (s *site) appendedEdition(table string, before int) (int, error) {
	var rows, different, last int
	if err := s.database.QueryRow(`SELECT count(*), count(DISTINCT id), coalesce(max(id), 0) FROM `+table).Scan(&rows, &different, &last); err != nil {
		return 0, err
	}
	if rows != last || different != last || last%eventsPerRun != 0 {
		return before, fmt.Errorf("the table %s has %d rows with %d ids, up to %d", table, rows, different, last)
	}
	return last / eventsPerRun, nil
}

// historyEdition is that of the open versions, of which each key must have one, after a line of others with no gap.
func (s *site) historyEdition() (int, error) {
	const query = `SELECT count(*) FILTER (WHERE valid_to IS NULL), count(*) FILTER (WHERE valid_to IS DISTINCT FROM next),
		min(edition) FILTER (WHERE valid_to IS NULL), max(edition)
		FROM (SELECT *, lead(valid_from) OVER (PARTITION BY id ORDER BY valid_from) AS next FROM versions) AS v`
	var open, gaps, least, most int
	if err := s.database.QueryRow(query).Scan(&open, &gaps, &least, &most); err != nil {
		return 0, err
	}
	if edition := most - firstNumber; open == fewRows && gaps == 0 && least == most && (edition == s.edition || edition == s.held.history) {
		return edition, nil
	}
	return s.held.history, fmt.Errorf("the history has %d open versions, of editions %d to %d, and %d gaps", open, least, most, gaps)
}

// partEditions allows the files to differ from each other, as they are replaced one by one.
func (s *site) partEditions() (editions [parts]int, err error) {
	for part := range editions {
		text, unread := os.ReadFile(s.path(fmt.Sprintf("disk/parts/%d.csv", part)))
		isOf := func(edition int) bool {
			return bytes.Count(text, []byte("\n")) == 1+fewRows/parts &&
				bytes.Count(text, fmt.Appendf(nil, "of edition %d,%d\n", firstNumber+edition, part)) == fewRows/parts
		}
		if editions[part] = s.held.parts[part]; isOf(s.edition) {
			editions[part] = s.edition
		} else if !isOf(editions[part]) {
			err = errors.Join(err, unread, fmt.Errorf("the file of part %d is neither old nor new", part))
		}
	}
	return editions, err
}

// release ends a hold as an operator would: if both appends took the rows they are skipped, and otherwise they are
// removed from the one that did, and sent again. It reports whether there was a hold.
func (s *site) release(ctx context.Context) (bool, error) {
	if isHeld, err := s.runner.isHeld(ctx); err != nil || !isHeld {
		return false, err
	}
	if s.held.appended == s.edition && s.held.delivered == s.edition {
		s.done = s.edition
		return true, s.runner.release(ctx, "skip")
	}
	for _, table := range []string{"appended", "delivered"} {
		if _, err := s.database.Exec(`DELETE FROM `+table+` WHERE id > $1`, s.done*eventsPerRun); err != nil {
			return true, err
		}
	}
	return true, s.runner.release(ctx, "resend")
}
