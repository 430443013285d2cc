package xmlrows

// role is what an element is in every record. A later one outranks an earlier.
type role uint8

const (
	leaf   role = iota + 1 // a column, even if it is empty
	parent                 // of attributes or elements, and a column only if it has text too
	list                   // of several in some record, and so a JSON list in all
)

// Structure is what the records so far have shown of their elements. The zero Structure is ready for use.
type Structure struct {
	// Revision grows when an element takes another role, which makes the rows before it void. Reading the same
	// records again never changes it.
	Revision int
	roles    map[string]role // by path
}

// learn returns the role of a record's elements at a path.
func (s *Structure) learn(path string, elements []*element) role {
	shown, known := leaf, s.roles[path]
	if len(elements) > 1 {
		shown = list
	} else if !elements[0].isLeaf() {
		shown = parent
	}
	if shown <= known {
		return known
	}
	if known != 0 {
		s.Revision++
	} else if s.roles == nil {
		s.roles = map[string]role{}
	}
	s.roles[path] = shown
	return shown
}
