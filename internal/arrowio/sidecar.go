package arrowio

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft/weft/sdk/table"
)

// The names of the fields that follow a table's own columns.
const (
	stylesField            = "styles:%d:%d" // the column's position, and how many lists deep the styled cells lie
	exceptionIDsField      = "exceptions:id"
	exceptionLevelsField   = "exceptions:level"
	exceptionMessagesField = "exceptions:message"
	originTablesField      = "origins:table"
	originRowsField        = "origins:row"
)

var sidecarTypes = map[string]table.Type{
	exceptionIDsField:      table.ListOf(table.Int),
	exceptionLevelsField:   table.ListOf(table.Int),
	exceptionMessagesField: table.ListOf(table.Text),
	originTablesField:      table.Int,
	originRowsField:        table.Int,
}

// withSidecars returns a batch's present columns, followed by what rides beside them as columns of their own.
func withSidecars(batch *table.Batch, present presence) (names []string, columns []*table.Column) {
	add := func(name string, column *table.Column) { names, columns = append(names, name), append(columns, column) }
	for i, column := range batch.Columns() {
		if present.has(i) {
			add(batch.Schema()[i].Name, column)
		}
	}
	for i, column := range batch.Columns() {
		for depth := 0; present.has(i) && depth <= column.Type().Depth(); depth++ {
			if styles := styleTexts(column, depth); styles != nil {
				add(fmt.Sprintf(stylesField, i, depth), styles)
			}
		}
	}
	if batch.Exceptions() != nil {
		offsets, messages := []int32{0}, table.NewBuilder(table.Text, batch.Len())
		var ids, levels []int64
		for _, list := range batch.Exceptions() {
			for _, exception := range list {
				ids, levels = append(ids, int64(exception.ID)), append(levels, int64(exception.Level))
				messages.Append(table.TextValue(exception.Message))
			}
			offsets = append(offsets, int32(len(ids)))
		}
		add(exceptionIDsField, table.NewLists(offsets, table.NewInts(table.Int, ids, nil), nil))
		add(exceptionLevelsField, table.NewLists(offsets, table.NewInts(table.Int, levels, nil), nil))
		add(exceptionMessagesField, table.NewLists(offsets, messages.Finish(), nil))
	}
	if batch.Origins() != nil {
		tables, rows := make([]int64, batch.Len()), make([]int64, batch.Len())
		for i, origin := range batch.Origins() {
			tables[i], rows[i] = int64(origin.Table), int64(origin.Row)
		}
		add(originTablesField, table.NewInts(table.Int, tables, nil))
		add(originRowsField, table.NewInts(table.Int, rows, nil))
	}
	return names, columns
}

// styleTexts returns, as JSON texts in lists of the same shape, the styles of the cells that lie depth lists deep.
func styleTexts(c *table.Column, depth int) *table.Column {
	if depth > 0 {
		if inner := styleTexts(ownElems(c), depth-1); inner != nil {
			return table.NewLists(FromZero(c.Offsets()), inner, nil)
		}
		return nil
	}
	if c.Styles() == nil {
		return nil
	}
	texts, known := table.NewBuilder(table.Text, c.Len()), map[*table.Style]table.Value{nil: {}}
	for _, style := range c.Styles() {
		if _, ok := known[style]; !ok {
			encoded, _ := json.Marshal(style) // texts and bools always encode
			known[style] = table.TextValue(string(encoded))
		}
		texts.Append(known[style])
	}
	return texts.Finish()
}

func ownElems(c *table.Column) *table.Column {
	return c.Elems().Slice(int(c.Offsets()[0]), int(c.Offsets()[c.Len()]))
}

// attachSidecars reads the fields of a record from first on.
func attachSidecars(batch *table.Batch, record arrow.RecordBatch, first int) (*table.Batch, error) {
	columns, found := batch.Columns(), map[string]*table.Column{}
	for i := first; i < int(record.NumCols()); i++ {
		name := record.ColumnName(i)
		var err error
		var at, depth int
		if typ, ok := sidecarTypes[name]; ok {
			found[name], err = decoder{}.recordColumn(record, i, typ)
		} else if n, _ := fmt.Sscanf(name, stylesField, &at, &depth); n == 2 && at >= 0 && at < len(columns) {
			columns[at], err = attachStyles(columns[at], record, i, depth)
		} else {
			err = fmt.Errorf("column %q was not announced", name)
		}
		if err != nil {
			return nil, err
		}
	}
	if tables, rows := found[originTablesField], found[originRowsField]; tables != nil && rows != nil {
		origins := make([]table.Origin, batch.Len())
		for i := range origins {
			origins[i] = table.Origin{Table: uint32(tables.Ints()[i]), Row: uint64(rows.Ints()[i])}
		}
		batch = batch.WithOrigins(origins)
	}
	if ids := found[exceptionIDsField]; ids != nil {
		return attachExceptions(batch, ids, found[exceptionLevelsField], found[exceptionMessagesField])
	}
	return batch, nil
}

func attachStyles(c *table.Column, record arrow.RecordBatch, field, depth int) (*table.Column, error) {
	if depth < 0 || depth > c.Type().Depth() {
		return nil, fmt.Errorf("%q is deeper than its column", record.ColumnName(field))
	}
	typ := table.Text
	for range depth {
		typ = table.ListOf(typ)
	}
	texts, err := decoder{}.recordColumn(record, field, typ)
	if err != nil {
		return nil, err
	}
	return styled(c, texts)
}

func styled(c, texts *table.Column) (*table.Column, error) {
	if c.Len() != texts.Len() {
		return nil, errors.New("styles do not line up with their cells")
	}
	if texts.Type().IsList() {
		elems, err := styled(ownElems(c), ownElems(texts))
		if err != nil {
			return nil, err
		}
		return table.NewLists(FromZero(c.Offsets()), elems, c.Nulls()).WithStyles(c.Styles()), nil
	}
	styles, known := make([]*table.Style, c.Len()), map[string]*table.Style{}
	for i := range styles {
		if texts.IsNull(i) {
			continue
		}
		if styles[i] = known[texts.Text(i)]; styles[i] == nil {
			styles[i] = new(table.Style)
			if err := json.Unmarshal([]byte(texts.Text(i)), styles[i]); err != nil {
				return nil, fmt.Errorf("a style is not a JSON object: %w", err)
			}
			known[texts.Text(i)] = styles[i]
		}
	}
	return c.WithStyles(styles), nil
}

func attachExceptions(batch *table.Batch, ids, levels, messages *table.Column) (*table.Batch, error) {
	if levels == nil || messages == nil ||
		!slices.Equal(ids.Offsets(), levels.Offsets()) || !slices.Equal(ids.Offsets(), messages.Offsets()) {
		return nil, errors.New("the ids, levels and messages of its exceptions do not line up")
	}
	all := make([]table.Exception, ids.Offsets()[ids.Len()])
	for i := range all {
		level := levels.Elems().Ints()[i]
		if level < 0 || level > int64(table.Error) {
			return nil, fmt.Errorf("an exception has the level %d", level)
		}
		all[i] = table.Exception{ID: uint64(ids.Elems().Ints()[i]), Level: table.Level(level), Message: messages.Elems().Text(i)}
	}
	byRow := make([][]table.Exception, batch.Len())
	for row := range byRow {
		if start, end := ids.Offsets()[row], ids.Offsets()[row+1]; end > start {
			byRow[row] = all[start:end:end]
		}
	}
	return batch.WithExceptions(byRow), nil
}
