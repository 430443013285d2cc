//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
)

// These targets do not simply take the latest edition: an append, a history, and a file for each group.

const fewRows, parts = 300, 3

// appendedEdition fails if a row is missing or doubled.
func (s *site) appendedEdition() (int, error) {
	var rows, different, last int
	if err := s.database.QueryRow(`SELECT count(*), count(DISTINCT id), coalesce(max(id), 0) FROM appended`).Scan(&rows, &different, &last); err != nil {
		return 0, err
	}
	if rows != last || different != last || last%eventsPerRun != 0 {
		return s.held.appended, fmt.Errorf("the appended table has %d rows with %d ids, up to %d", rows, different, last)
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

// release ends a hold as an operator would, by looking at whether the append took the rows. It reports whether there was one.
func (s *site) release(ctx context.Context) (bool, error) {
	var workflow struct{ Hold string }
	if err := s.call(ctx, http.MethodGet, "", "", &workflow); err != nil || workflow.Hold == "" {
		return false, err
	}
	rows := "resend"
	if s.held.appended == s.edition {
		rows = "skip"
	}
	return true, s.call(ctx, http.MethodPost, "/release", `{"rows":"`+rows+`"}`, nil)
}
