package cell

// Unnamed is a column that holds values, and that its header leaves without a name.
type Unnamed struct {
	HoldsText bool
	Trails    bool // no column after it has a name
}

// BeliesHeader reports whether such columns show that the row which was taken for the header may be a title, or only
// the header's first line. One of them does not, and nor do columns of numbers between named ones.
func BeliesHeader(columns []Unnamed) bool {
	trailing, withText := 0, false
	for _, column := range columns {
		withText = withText || column.HoldsText
		if column.Trails {
			trailing++
		}
	}
	return len(columns) > 1 && (withText || trailing > 1)
}
