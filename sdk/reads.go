package sdk

// The units of a [Citation] that is about no row, but names something that the node's code has read.
const (
	ReadColumn = "column" // of the row set
	ReadTable  = "table"
)

// CiteRead tells the story of a cell what the node may have made it from.
func CiteRead(op Op, unit, name string) { op.Cite(Citation{Row: -1, Source: name, Unit: unit}) }
