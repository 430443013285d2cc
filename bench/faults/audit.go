//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
	"github.com/weft/weft/internal/tagged"
)

// editions says which edition of the sources each target holds, and how far the cursor has come.
type editions struct {
	file, uploaded, table, copied, cursor, appended, delivered, history int
	parts                                                               [parts]int
}

func (s *site) newest() editions {
	n := s.edition
	return editions{n, n, n, n, n, n, n, n, [parts]int{n, n, n}}
}

// audit checks all that is promised of a run that has ended.
func (s *site) audit(ctx context.Context, r run) error {
	now, err := s.inspect()
	if r.status == "succeeded" && now != s.newest() {
		err = errors.Join(err, fmt.Errorf("the run of edition %d succeeded, but left %+v", s.edition, now))
	} else if r.status != "succeeded" && r.status != killed && now.cursor != s.held.cursor {
		err = errors.Join(err, fmt.Errorf("the run has %s, but moved the cursor", r.status))
	}
	if waiting, _ := os.ReadDir(s.path("server/inbox")); r.status == "succeeded" && len(waiting) > 0 {
		err = errors.Join(err, fmt.Errorf("the run succeeded, but left %s in the inbox", waiting))
	}
	s.held, s.done = now, max(s.done, now.cursor)
	if r.status != killed { // or it is for the next run to sweep up
		err = errors.Join(err, s.awaitNone(ctx, s.strayFiles))
	}
	return errors.Join(err, s.awaitNone(ctx, s.strayProcesses))
}

// inspect checks what must hold at every moment, also while a run goes on.
func (s *site) inspect() (now editions, _ error) {
	var failures [10]error
	// The cursor goes first: the data can only have advanced since.
	now.cursor, failures[0] = s.cursorEdition()
	now.file, failures[1] = s.fileEdition("disk/out/orders.csv", s.held.file)
	now.uploaded, failures[8] = s.fileEdition("server/orders.csv", s.held.uploaded)
	now.table, failures[2] = s.tableEdition()
	now.copied, failures[3] = s.copiedEdition()
	now.appended, failures[5] = s.appendedEdition("appended", s.held.appended)
	now.delivered, failures[9] = s.appendedEdition("delivered", s.held.delivered)
	now.history, failures[6] = s.historyEdition()
	now.parts, failures[7] = s.partEditions()
	if now.cursor > now.copied {
		failures[4] = fmt.Errorf("the cursor is at edition %d, ahead of its data at %d", now.cursor, now.copied)
	}
	return now, errors.Join(failures[:]...)
}

func (s *site) cursorEdition() (int, error) {
	stored, err := s.runner.state()
	if err != nil {
		return 0, err
	}
	var states map[string]json.RawMessage
	if err := json.Unmarshal(stored, &states); err != nil {
		return 0, fmt.Errorf("the state is %q: %w", stored, err)
	}
	state, err := tagged.ParseRecord(states["events"])
	cursor, _ := state.Get("id")
	return int(cursor.Int()+eventsPerRun-1) / eventsPerRun, err
}

func (s *site) fileEdition(name string, before int) (int, error) {
	text, err := os.ReadFile(s.path(name))
	if err != nil {
		return 0, err
	}
	for _, edition := range []int{s.edition, before} {
		if bytes.Equal(text, orders("csv", edition, orderRows)) {
			return edition, nil
		}
	}
	return before, fmt.Errorf("%s is neither old nor new; it has %d lines", name, bytes.Count(text, []byte("\n")))
}

func (s *site) tableEdition() (int, error) {
	var text []byte
	const query = `SELECT E'id,edition,note\n' || string_agg(concat_ws(',', id, edition, note) || E'\n', '' ORDER BY id) FROM orders`
	if err := s.database.QueryRow(query).Scan(&text); err != nil {
		return 0, err
	}
	for _, edition := range []int{s.edition, s.held.table} {
		if bytes.Equal(text, orders("csv", edition, orderRows)) {
			return edition, nil
		}
	}
	return s.held.table, fmt.Errorf("the replaced table is neither old nor new; it has %d rows", bytes.Count(text, []byte("\n"))-1)
}

func (s *site) copiedEdition() (int, error) {
	var rows, last int
	if err := s.database.QueryRow(`SELECT count(*), coalesce(max(id), 0) FROM copied`).Scan(&rows, &last); err != nil {
		return 0, err
	}
	if rows != last || (last != s.edition*eventsPerRun && last != s.held.copied*eventsPerRun) {
		return s.held.copied, fmt.Errorf("the upserted table is neither old nor new; it has %d rows, up to id %d", rows, last)
	}
	return last / eventsPerRun, nil
}

// awaitNone allows a moment, since a killed process takes one to go.
func (s *site) awaitNone(ctx context.Context, find func() []string) error {
	var left []string
	if rig.Await(ctx, "nothing to be left", 10*time.Second, func() (bool, error) {
		left = find()
		return len(left) == 0, nil
	}) == nil {
		return nil
	}
	for _, path := range left {
		if strings.HasPrefix(path, s.path("disk")) {
			_ = os.RemoveAll(path) // so that later faults are not blamed for it
		}
	}
	return fmt.Errorf("left behind: %s", strings.Join(left, ", "))
}

func (s *site) strayProcesses() (strays []string) {
	own := s.runner.process()
	for _, pid := range slices.Concat(rig.WorkingIn(s.folder), rig.Plugins(own)) {
		if isOwnWorker := rig.IsWorker(pid) && rig.Parent(pid) == own; pid != own && !isOwnWorker {
			strays = append(strays, fmt.Sprint("process ", pid))
		}
	}
	return strays
}

// strayFiles includes the nameless ones that the daemon or a worker holds open.
func (s *site) strayFiles() (strays []string) {
	for _, pattern := range []string{"disk/tmp/*", "disk/out/*", "disk/data/.*", "disk/state/*/.*"} {
		found, _ := fs.Glob(os.DirFS(s.folder), pattern)
		for _, name := range found {
			if name != "disk/out/orders.csv" {
				strays = append(strays, s.path(name))
			}
		}
	}
	var descriptors []string
	for _, pid := range append(rig.Children(s.runner.process()), s.runner.process()) {
		own, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		descriptors = append(descriptors, own...)
	}
	for _, descriptor := range descriptors {
		if path, _ := os.Readlink(descriptor); strings.HasPrefix(path, s.path("disk/tmp")) {
			strays = append(strays, "the open file "+path)
		}
	}
	return strays
}
