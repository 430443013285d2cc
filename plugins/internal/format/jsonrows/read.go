package jsonrows

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

const usualReadSize = 256 << 10

// File is a source of records.
type File struct {
	input.Source
	// Lines is true for a run of records, and false for one list of records or one record.
	Lines bool
	// Records are the keys that lead to the records within a document. A number picks an element of a list.
	Records []string
	// Notation reads the texts in a column that is given a type.
	Notation cell.Rules
	// Retyped, if set, is told of each value whose type is not that of its key's last one.
	Retyped func(column string, typ table.Type, offset int64)
	// Jumped, if set, is told the line of the next record of JSON lines, unless that is the line after the last one's.
	Jumped func(line int64)
	// AddRows, if set, takes runs of JSON lines as columns, with how many of the records have each. It must keep nothing of them.
	AddRows func(rows *table.Batch, counts []int) error

	readSize int // if not 0, in place of the usual size
}

// Keys returns the keys of all the records, in order of first appearance, as columns without types.
func (f File) Keys(ctx context.Context) (table.Schema, error) {
	var keys table.Schema
	seen := map[string]bool{}
	err := f.scan(ctx, func(members []member) error {
		for i, m := range members {
			if (i < len(keys) && keys[i].Name == m.key) || seen[m.key] {
				continue
			}
			if len(keys) == input.MaxColumns {
				return input.ManyColumns(m.offset)
			}
			key := strings.Clone(m.key)
			seen[key], keys = true, append(keys, table.Field{Name: key})
		}
		return nil
	})
	return keys, err
}

// Column says what becomes of the values of a key.
type Column struct {
	Name string
	Type table.Type // Null leaves each value its own type
}

// reading is one [File.Read].
type reading struct {
	file     File
	nulls    []string
	columnOf func(key string) Column
	addRow   func(table.Record) error

	known  map[string]*keyed
	latest []*keyed // by position in the latest record
	row    table.Record
	// line is where the next chunk starts, and expectedLine the one after the latest record's.
	line, expectedLine int64
}

type keyed struct {
	key string
	Column
	latest table.Type
}

// Read calls add for each record, whose values are valid only until it returns. It may call columnOf from several goroutines.
func (f File) Read(ctx context.Context, nulls []string, columnOf func(key string) Column, add func(table.Record) error) error {
	r := &reading{file: f, nulls: nulls, columnOf: columnOf, addRow: add, known: map[string]*keyed{}, line: 1}
	if !f.Lines || f.Records != nil {
		return f.scan(ctx, r.add)
	}
	return f.withSource(func(source io.Reader) error { return r.readChunks(ctx, source) })
}

// reach is called before the record that starts on that line.
func (r *reading) reach(line int64) {
	if line != r.expectedLine && r.file.Jumped != nil {
		r.file.Jumped(line)
	}
	r.expectedLine = line + 1
}

func (r *reading) readLines(ctx context.Context, s *scanner) error {
	err := s.scanLines(func() error {
		r.reach(r.line + s.countLines())
		if err := cmp.Or(ctx.Err(), s.record(0)); err != nil {
			return err
		}
		return r.add(s.members)
	})
	if err == nil {
		r.line += s.countLines()
	}
	return err
}

func (r *reading) add(members []member) error {
	r.row = r.row[:0]
	for i := range members {
		m := &members[i]
		if i == len(r.latest) {
			r.latest = append(r.latest, nil)
		}
		if r.latest[i] == nil || r.latest[i].key != m.key {
			if r.latest[i] = r.known[m.key]; r.latest[i] == nil {
				if len(r.known) == input.MaxColumns {
					return input.ManyColumns(m.offset)
				}
				key := strings.Clone(m.key)
				r.latest[i] = &keyed{key: key, Column: r.columnOf(key)}
				r.known[key] = r.latest[i]
			}
		}
		column := r.latest[i]
		value, err := m.value(column.Type, r.nulls, &r.file.Notation)
		if err != nil {
			return err
		}
		if r.file.Retyped != nil && !value.IsNull() && value.Type() != column.latest {
			column.latest = value.Type()
			r.file.Retyped(column.Name, value.Type(), m.offset)
		}
		r.row = append(r.row, table.Named{Name: column.Name, Value: value})
	}
	return r.addRow(r.row)
}

func (m *member) value(typ table.Type, nulls []string, notation *cell.Rules) (table.Value, error) {
	switch {
	case m.token == null, m.token != nested && slices.Contains(nulls, m.content):
		return table.Value{}, nil
	case m.token == notFinite && typ != table.Float:
		return table.Value{}, notFiniteFault(m.content, m.offset)
	case m.token == nested:
		value, ok := cell.Parse(m.content, table.JSON)
		if !ok {
			content, err := m.withNulls(nulls)
			if err != nil {
				return value, err
			}
			value, ok = cell.Parse(content, table.JSON)
		}
		if !ok {
			return value, nestedFault(m)
		}
		if typ == table.Null || typ == table.JSON {
			return value, nil
		}
		m.content = value.Text()
	case m.token == text && typ == table.JSON:
		return table.JSONValue(table.TextValue(m.content).AppendJSON(nil))
	case typ != table.Null:
	case m.token == text:
		return table.TextValue(m.content), nil
	case m.token == boolean:
		return table.BoolValue(m.content == "true"), nil
	default:
		return exactNumber(m.content)
	}
	parse := notation.Parse
	if m.token != text && typ.IsNumber() {
		parse = cell.Parse
	}
	value, ok := parse(m.content, typ)
	if !ok {
		return value, input.Faultf(m.offset, "%s", notation.Misfit(nil, m.content, m.key, typ))
	}
	return value, nil
}

// exactNumber keeps a number that no numeric type holds as a json value.
func exactNumber(written string) (table.Value, error) {
	number, fits := table.ParseDec(written)
	exponent := strings.IndexByte(written, 'e') >= 0 || strings.IndexByte(written, 'E') >= 0
	switch n, small := number.Coefficient(); {
	case fits && small && number.Scale() == 0 && !exponent:
		return table.IntValue(n), nil
	case fits:
		return table.DecimalValue(number), nil
	case exponent && cell.SurvivesAsFloat(written):
		nearest, err := strconv.ParseFloat(written, 64)
		return table.FloatValue(nearest), err
	}
	return table.JSONValue([]byte(written))
}

func (f File) bufferSize() int { return cmp.Or(f.readSize, usualReadSize) }

func (f File) withSource(do func(io.Reader) error) error {
	opened, err := f.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	source, err := input.Begin(opened)
	if err == nil {
		err = do(source)
	}
	return f.Locate(err)
}

func (f File) scan(ctx context.Context, do func([]member) error) error {
	return f.withSource(func(source io.Reader) error {
		s := &scanner{source: source, readSize: f.bufferSize()}
		record := func(depth int) error {
			if err := cmp.Or(ctx.Err(), s.record(depth)); err != nil {
				return err
			}
			return do(s.members)
		}
		whole := func() error { return s.scanPath(ctx, f.Records, 0, record) }
		switch {
		case f.Lines && f.Records == nil:
			return s.scanLines(func() error { return record(0) })
		case f.Lines:
			return s.scanLines(whole)
		}
		return s.scanDocument(whole)
	})
}

func (s *scanner) scanLines(line func() error) error {
	for {
		switch c, err := s.between(); {
		case errors.Is(err, io.EOF), s.stop > 0 && s.at >= s.stop:
			return nil
		case err != nil:
			return err
		case c == '[':
			return s.fault(`expected a record, but found a list; for a list of records, set format = "json"`)
		}
		if err := line(); err != nil {
			return err
		}
	}
}

func (s *scanner) scanDocument(whole func() error) error {
	if _, err := s.next("the file is empty; a table with no rows is written []"); err != nil {
		return err
	}
	if err := whole(); err != nil {
		return err
	}
	if _, err := s.between(); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return s.fault(`more follows the end of the JSON; for one record on each line, set format = "jsonl"`)
}

func (s *scanner) scanList(depth int, record func(depth int) error) error {
	const unclosed = "the file ends before the list's closing ]"
	s.at++
	c, err := s.next(unclosed)
	for more := c != ']'; more && err == nil; {
		if err := record(depth + 1); err != nil {
			return err
		}
		if c, err = s.next(unclosed); err == nil && c != ',' && c != ']' {
			return s.fault("expected a comma or ] after a record")
		}
		if more = c == ','; more {
			s.at++
			_, err = s.next(unclosed)
		}
	}
	s.at++
	return err
}

// next is between for where the text must go on.
func (s *scanner) next(ifEnded string) (byte, error) {
	c, err := s.between()
	if errors.Is(err, io.EOF) {
		return 0, s.fault("%s", ifEnded)
	}
	return c, err
}
