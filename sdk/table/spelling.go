package table

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A decimal such as 250.00 matches two texts, "250.00" and "250", which do not match each other. So between such a
// value and a text the key rule is no equivalence, and hashing finds only candidates.

func hasTwoSpellings(t Type) bool { return t == Decimal || t == Float || t == Datetime }

func isTextual(t Type) bool { return t == Text || t == JSON }

const timeMarkAt = len("2006-01-02")

// spells reports whether text is the spelling of v that is not canonical.
func spells(text, v Value) bool {
	if !isTextual(text.typ) || !hasTwoSpellings(v.typ) {
		return false
	}
	var buffer [48]byte
	other := v.AppendWritten(buffer[:0])
	if v.typ == Datetime {
		other[slices.Index(other, ' ')] = 'T'
	}
	return string(other) == text.String()
}

// spelled returns the value of which text may be the spelling that is not canonical, or null.
func spelled(text string) Value {
	const longest = 48
	switch {
	case text == "" || len(text) > longest || (!isDigit(text[0]) && text[0] != '-'):
	case len(text) > timeMarkAt && text[timeMarkAt] == 'T':
		if micros, typ := ParseTime(text); typ == Datetime {
			return Value{typ: Datetime, low: micros}
		}
	case strings.Contains(text, "e+") || strings.Contains(text, "e-"):
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return FloatValue(f)
		}
	case text[len(text)-1] == '0' && strings.Contains(text, "."):
		if d, ok := ParseDec(text); ok {
			return DecimalValue(d)
		}
	}
	return Value{}
}

// loosened returns keys that are canonically equal wherever the given ones match, and in a few places more.
func loosened(parts []*Column) []*Column {
	loose := slices.Clone(parts)
	for p, part := range parts {
		if part.typ == JSON {
			part = part.texts(Value.AppendCanonical)
		}
		for i := 0; part.typ == Text && i < part.n; i++ {
			if !spelled(part.Text(i)).IsNull() {
				loose[p] = part.texts(appendLoose)
				break
			}
		}
	}
	return loose
}

func appendLoose(text Value, dst []byte) []byte {
	if v := spelled(text.text); !v.IsNull() {
		return v.AppendCanonical(dst)
	}
	return append(dst, text.text...)
}

// spellingIndex finds the rows of an [Index] for probes that need [Matches] to decide.
type spellingIndex struct {
	prepare sync.Once
	loose   *Index
	keyOf   []int32 // each row's

	mu     sync.RWMutex
	known  map[string]int32 // by the types and written texts of a probe
	groups [][]int32        // matches that are not all the rows of one key, numbered after the keys
}

func (x *Index) needsSpellings(probes []*Column) bool {
	for p, probe := range probes {
		if own := x.parts[p].typ; (isTextual(own) && hasTwoSpellings(probe.typ)) || (isTextual(probe.typ) && hasTwoSpellings(own)) {
			return true
		}
	}
	return false
}

func (x *Index) findBySpelling(probes []*Column) []int32 {
	s := &x.spellings
	s.prepare.Do(func() {
		s.loose, s.keyOf, s.known = NewIndex(loosened(x.parts)...), x.keys.Find(x.parts...), map[string]int32{}
	})
	found := s.loose.keys.Find(loosened(probes)...)
	s.mu.Lock()
	defer s.mu.Unlock()
	var signature []byte
	for i, candidates := range found {
		if candidates < 0 {
			continue
		}
		signature = signature[:0]
		for _, probe := range probes {
			start := len(signature)
			signature = probe.Value(i).AppendWritten(append(signature, byte(probe.typ)))
			signature = strconv.AppendInt(append(signature, 0), int64(len(signature)-start), 10)
		}
		key, ok := s.known[string(signature)]
		if !ok {
			key = x.numberOf(x.matching(s.loose.Rows(candidates), probes, i))
			s.known[string(signature)] = key
		}
		found[i] = key
	}
	return found
}

func (x *Index) matching(candidates []int32, probes []*Column, probe int) []int32 {
	return slices.DeleteFunc(slices.Clone(candidates), func(row int32) bool {
		for p, part := range x.parts {
			if !Matches(part.Value(int(row)), probes[p].Value(probe)) {
				return true
			}
		}
		return false
	})
}

func (x *Index) numberOf(rows []int32) int32 {
	s := &x.spellings
	if len(rows) == 0 {
		return -1
	}
	if key := s.keyOf[rows[0]]; slices.Equal(rows, x.Rows(key)) {
		return key
	}
	s.groups = append(s.groups, rows)
	return int32(x.Len() + len(s.groups) - 1)
}

func (s *spellingIndex) group(number int) []int32 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.groups[number]
}
