package jsonrows

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/input"
)

const (
	unfinished = "the file ends before the JSON does"
	// maxHinted is how many keys are kept to suggest from.
	maxHinted = 200
)

// ParsePath reads a dotted path such as data.items, in which \. is a dot within a key.
func ParsePath(path string) ([]string, error) {
	keys := strings.Split(strings.ReplaceAll(path, `\.`, "\x00"), ".")
	if slices.Contains(keys, "") {
		return nil, errors.New(`records must be keys joined by dots, such as "data.items"`)
	}
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, "\x00", ".")
	}
	return keys, nil
}

// scanPath scans the value that starts here, and calls record for those at the end of the path from depth on.
// Nothing is held whole, so the document may be of any size.
func (s *scanner) scanPath(ctx context.Context, path []string, depth int, record func(depth int) error) error {
	c, err := s.next(unfinished)
	switch {
	case err != nil:
		return err
	case depth == len(path) && c == '[':
		return s.scanList(depth, record)
	case depth == len(path) && (c == '{' || depth == 0):
		return record(depth)
	case c != '{' && c != '[':
		return s.fault("records: %q holds no list or record", strings.Join(path[:depth], "."))
	}
	start, found := s.offset+int64(s.at), false
	var keys []string
	err = s.scanChildren(depth, func(key string) error {
		if key != path[depth] {
			if len(keys) < maxHinted {
				keys = append(keys, key)
			}
			return s.skipValue(ctx, depth+1)
		}
		if found {
			return s.fault("records: the key %q is there twice", key)
		}
		found = true
		return s.scanPath(ctx, path, depth+1, record)
	})
	switch missing := strings.Join(path[:depth+1], "."); {
	case err != nil || found:
		return err
	case c == '[':
		return input.Faultf(start, "records: there is no %q, but a list of %d; pick an element by its number, from 0", missing, len(keys))
	case keys == nil:
		return input.Faultf(start, "records: there is no %q, but an empty record", missing)
	default:
		return input.Faultf(start, "records: there is no %q; %s", missing, suggest.Hint(path[depth], "the keys there", keys))
	}
}

// scanChildren starts at a bracket, and calls child at each value within, with its key or its position.
func (s *scanner) scanChildren(depth int, child func(key string) error) error {
	if depth >= input.MaxDepth {
		return s.fault("JSON is nested deeper than the limit of %d", input.MaxDepth)
	}
	closing := s.buffer[s.at] + 2 // in ASCII, for both sorts of bracket
	s.at++
	c, err := s.next(unfinished)
	for position, more := 0, c != closing; more && err == nil; position++ {
		key := strconv.Itoa(position)
		if closing == '}' {
			if key, err = s.scanKey(); err != nil {
				return err
			}
		}
		if err := child(key); err != nil {
			return err
		}
		if c, err = s.next(unfinished); err == nil && c != ',' && c != closing {
			return s.fault("expected a comma or %c", closing)
		}
		if more = c == ','; more {
			s.at++
		}
	}
	s.at++
	return err
}

func (s *scanner) scanKey() (key string, err error) {
	if _, err := s.next(unfinished); err != nil {
		return "", err
	}
	err = s.piece(func() (err error) {
		if err := s.expect('"', "a key in double quotes"); err != nil {
			return err
		}
		if key, err = s.scanText(); err != nil {
			return err
		}
		return s.expect(':', "a colon")
	})
	s.at++
	return strings.Clone(key), err
}

func (s *scanner) skipValue(ctx context.Context, depth int) error {
	c, err := s.next(unfinished)
	if err != nil {
		return err
	}
	if c == '{' || c == '[' {
		return s.scanChildren(depth, func(string) error { return s.skipValue(ctx, depth+1) })
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.piece(func() (err error) {
		if c == '"' {
			_, err = s.scanText()
		} else {
			_, _, err = s.scanWord()
		}
		return err
	})
}

// piece scans something no larger than a cell, again if the buffer cuts it short.
func (s *scanner) piece(scan func() error) error {
	for {
		start := s.at
		s.unescaped = s.unescaped[:0]
		if err := scan(); !errors.Is(err, errShort) {
			return err
		}
		s.at = start
		switch {
		case s.ended:
			return s.fault(unfinished)
		case len(s.buffer)-start > input.MaxCellBytes:
			return input.LongCell(s.offset + int64(start))
		}
		if err := s.refill(); err != nil {
			return err
		}
	}
}
