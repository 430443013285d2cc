package sdk

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

// Wanted says which columns of a table anything reads. The zero Wanted is all of them.
// A column that is not wanted keeps its name and its place, and may be left unread (see [table.Field.AsUnread]).
type Wanted struct {
	// Only means that Names are the wanted columns. Otherwise they are the ones that are not.
	Only  bool
	Names []string
	// Widened means that the table is stacked or joined later on, where a long number may fail to become a float.
	// So ints and decimals are wanted whatever their name, unless they have [table.Traits.FitsFloat].
	Widened bool
	// Filters are a hint to a source: a row that fails any of them is dropped at once, so it may be left out.
	Filters []Filter
}

// Filter compares a column's cell, on the left, with a value that is not null or with another cell of its row.
// A source may leave rows out only if it knows every one of its filters, and that none could fail on its types.
type Filter struct {
	Column     string
	Comparison string      // ==, !=, <, <=, >, >=, or in, whose value is a list
	Value      table.Value // null if there is Other
	Other      string      // a column
}

// Only returns the set of these columns.
func Only(names ...string) Wanted { return Wanted{Only: true}.With(names...) }

// Has reports whether the column of that name is wanted.
func (w Wanted) Has(name string) bool {
	if !w.Only {
		return !slices.Contains(w.Names, name)
	}
	return slices.ContainsFunc(w.Names, foldsLike(name))
}

func foldsLike(name string) func(string) bool {
	folded := colname.Fold(name)
	return func(other string) bool { return colname.Fold(other) == folded }
}

// Keeps is [Wanted.Has], and also true of the numbers that [Wanted.Widened] asks for.
func (w Wanted) Keeps(field table.Field) bool {
	inner := stacking.Innermost(field.Type)
	return w.Has(field.Name) || (w.Widened && !field.FitsFloat && (inner == table.Int || inner == table.Decimal))
}

// With adds the columns that these names would find. Like the methods below, it drops the filters.
func (w Wanted) With(names ...string) Wanted {
	w.Names, w.Filters = slices.Clone(w.Names), nil
	for _, name := range names {
		if !w.Only {
			w.Names = slices.DeleteFunc(w.Names, foldsLike(name))
		} else if !slices.Contains(w.Names, name) {
			w.Names = append(w.Names, name)
		}
	}
	return w
}

// Without takes out a column that is dropped or replaced.
func (w Wanted) Without(name string) Wanted {
	w.Names, w.Filters = slices.DeleteFunc(slices.Clone(w.Names), func(other string) bool { return other == name }), nil
	if !w.Only {
		w.Names = append(w.Names, name)
	}
	return w
}

// Or returns what either wants.
func (w Wanted) Or(other Wanted) Wanted {
	if !other.Only {
		w, other = other, w
	}
	if other.Only {
		w = w.With(other.Names...)
	} else {
		w = Wanted{Widened: w.Widened, Names: slices.DeleteFunc(slices.Clone(w.Names), other.Has)}
	}
	w.Widened = w.Widened || other.Widened
	return w
}

// Needs are the columns that an operation reads.
type Needs struct {
	Rows Wanted
	// Tables has an entry for each named table that it opens.
	Tables map[string]Wanted
}

// Or returns what either needs.
func (n Needs) Or(other Needs) Needs {
	both := Needs{Rows: n.Rows.Or(other.Rows), Tables: maps.Clone(n.Tables)}
	if both.Tables == nil {
		both.Tables = map[string]Wanted{}
	}
	for handle, wanted := range other.Tables {
		if own, isOpened := both.Tables[handle]; isOpened {
			wanted = wanted.Or(own)
		}
		both.Tables[handle] = wanted
	}
	return both
}

// Needer is a [Node] that can tell which columns it reads. Any other is given them all.
type Needer interface {
	// Needs goes by the settings and [Info.Wanted] alone. It must name every column whose cells could change a wanted
	// cell, fail the node or raise an exception. weft adds those of its expressions.
	Needs(info Info) Needs
}

// MustRead reports whether weft's own checks of a source need a column's cells, wanted or not. They do where its type
// is not that of the last run, or a zone is to be applied.
func (i Info) MustRead(field table.Field) bool {
	at := i.Shape.Find(field.Name)
	return (at >= 0 && i.Shape[at].Type != field.Type) || (i.Timezone != "" && stacking.Innermost(field.Type) == table.Datetime)
}

// Skips reports whether a source with [Spec.SkipsColumns] may leave a column unread. It should read one all the same
// if that has no values, or if a cell of it could fail the node.
func (i Info) Skips(field table.Field) bool { return !i.Wanted.Keeps(field) && !i.MustRead(field) }
