//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	orderRows    = 20_000
	eventsPerRun = 200

	createTables = `CREATE TABLE orders (id bigint, edition bigint, note text);
		CREATE TABLE events (id bigint PRIMARY KEY);
		CREATE TABLE appended (id bigint);
		CREATE TABLE delivered (id bigint);
		CREATE TABLE copied (id bigint PRIMARY KEY)`
)

// orders returns an edition of the input, which as CSV is also what the file target should become. Every row names
// its edition, and all rows are equally long, so that a cut or a mixture of two editions is still well formed.
func orders(format string, edition, rows int) []byte {
	text, row := []byte("id,edition,note\n"), "ID,%d,order ID of edition %[1]d\n"
	if format == "jsonl" {
		text, row = nil, `{"id":ID,"edition":%d,"note":"order ID of edition %[1]d"}`+"\n"
	}
	parts := strings.Split(fmt.Sprintf(row, firstNumber+edition), "ID")
	text = slices.Grow(text, rows*(len(row)+20))
	for id := int64(firstNumber); id < int64(firstNumber+rows); id++ {
		for _, part := range parts[:2] {
			text = strconv.AppendInt(append(text, part...), id, 10)
		}
		text = append(text, parts[2]...)
	}
	return text
}

// firstNumber gives ids and editions a fixed width.
const firstNumber = 1_000_000

func (s *site) input(format string) string { return s.path("orders." + format) }

// publish makes the next edition of each source.
func (s *site) publish(format string) error {
	s.edition++
	if err := os.WriteFile(s.input(format), orders(format, s.edition, orderRows), 0o600); err != nil {
		return err
	}
	delivery := []byte("id\n")
	for id := range eventsPerRun {
		delivery = fmt.Appendln(delivery, (s.edition-1)*eventsPerRun+id+1)
	}
	if err := os.WriteFile(s.path(fmt.Sprintf("server/inbox/%d.csv", s.edition)), delivery, 0o600); err != nil {
		return err
	}
	_, err := s.database.Exec(`INSERT INTO events SELECT generate_series($1::int + 1, $2)`, (s.edition-1)*eventsPerRun, s.edition*eventsPerRun)
	return err
}
