package table

// Style says how a cell should look where a format can show it. A style never changes once a cell has it.
type Style struct {
	Color        string `json:"color,omitempty"`
	Background   string `json:"background,omitempty"`
	Bold         bool   `json:"bold,omitempty"`
	Italic       bool   `json:"italic,omitempty"`
	NumberFormat string `json:"numberFormat,omitempty"`
	Note         string `json:"note,omitempty"`
	// KeptApart is not shown. It marks a list that groupBy made of one row, of several that have the same empty key,
	// so that no formula takes its sum for theirs.
	KeptApart bool `json:"keptApart,omitempty"`
}

// Level is how serious an exception is.
type Level uint8

// The levels, from mildest to worst.
const (
	Info Level = iota
	Warning
	Error
)

var levelNames = [...]string{"info", "warning", "error"}

// ParseLevel is the inverse of [Level.String].
func ParseLevel(name string) (Level, bool) {
	for level, known := range levelNames {
		if known == name {
			return Level(level), true
		}
	}
	return Info, false
}

// String returns "info", "warning" or "error".
func (l Level) String() string { return levelNames[l] }

// Blocks reports whether the reader of a wire that carries this level fails closed.
func (l Level) Blocks() bool { return l >= Warning }

// Exception is a finding that a node raised, usually about one row. Get one from the operation's Raise.
type Exception struct {
	ID      uint64 // lets weft tell which exceptions have lost their row
	Level   Level
	Message string
}

// Origin says which row of which table a row was made from. Nodes only hand it on. The zero Origin is unknown.
type Origin struct {
	Table uint32
	Row   uint64
}
