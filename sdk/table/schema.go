package table

import (
	"fmt"

	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/internal/suggest"
)

// Field is a column's name and type.
type Field struct {
	Name string
	Type Type
	Traits
}

// Traits are what a column's source knows of it beyond its type. All are optional. Whoever hands a column on unchanged
// should hand them on too.
type Traits struct {
	// Precision is the most digits that a decimal may have, with exactly Scale of them after the point.
	Precision uint8 `json:"precision,omitempty"`
	// Scale is how many decimal places a store should keep, though today's values may have fewer.
	Scale uint8 `json:"scale,omitempty"`
	// StrayWord is a cell such as "pending", in a column that would be numbers or dates without those.
	// weft refuses to put such a column in order.
	StrayWord string `json:"strayWord,omitempty"`
	// Spelling is a source's own note of how it found the cells written, such as the order of day and month.
	Spelling string `json:"spelling,omitempty"`
	// Optional means that the source may lack the column on another day, as it may a key that only some records have.
	Optional bool `json:"optional,omitempty"`
	// FitsFloat means that no number in the column has more than 15 digits.
	FitsFloat bool `json:"-"`
	// Unread is set, to the column's true type, where nothing wants its cells and so they need not be there.
	Unread Type `json:"-"`
}

// AsUnread returns the column with nulls in place of its cells.
func (f Field) AsUnread() Field {
	f.Type, f.Unread = Null, f.TrueType()
	return f
}

// TrueType returns the type that the column has when it is read.
func (f Field) TrueType() Type {
	if f.Unread != Null {
		return f.Unread
	}
	return f.Type
}

// Schema lists a table's columns in order.
type Schema []Field

// Names returns the names of the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, field := range s {
		names[i] = field.Name
	}
	return names
}

// Find returns the position of the column with exactly that name, or else of the one column that differs only in
// letter case or surrounding spaces. It returns -1 if there is neither.
func (s Schema) Find(name string) int {
	for i, field := range s {
		if field.Name == name {
			return i
		}
	}
	found, folded := -1, colname.Fold(name)
	for i, field := range s {
		if colname.Fold(field.Name) == folded {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// Lookup is [Schema.Find] for a column that is to be read: a miss is an error that lists the nearest names.
// A table with no columns at all, such as an empty JSON list, gives -1 and no error; read that as null.
func (s Schema) Lookup(name string) (int, error) {
	at := s.Find(name)
	if at < 0 && len(s) > 0 {
		return -1, fmt.Errorf("no column %q; %s", name, suggest.Hint(name, "the columns", s.Names()))
	}
	return at, nil
}

// Match returns, for each column of other, the position of the column of s that it combines with, or -1.
// Names match as in [Schema.Find], exact ones first, and no column of s is matched twice.
func (s Schema) Match(other Schema) []int {
	exact, loose := make(map[string]int, len(s)), make(map[string][]int, len(s))
	for i, field := range s {
		exact[field.Name] = i
		loose[colname.Fold(field.Name)] = append(loose[colname.Fold(field.Name)], i)
	}
	rivals := make(map[string]int, len(other))
	for _, field := range other {
		rivals[colname.Fold(field.Name)]++
	}
	positions := make([]int, len(other))
	for i, field := range other {
		folded := colname.Fold(field.Name)
		if at, ok := exact[field.Name]; ok {
			positions[i] = at
		} else if len(loose[folded]) == 1 && rivals[folded] == 1 {
			positions[i] = loose[folded][0]
		} else {
			positions[i] = -1
		}
	}
	return positions
}
