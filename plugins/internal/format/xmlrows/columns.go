package xmlrows

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// attributeMark keeps an attribute apart from an element of its name. It is shown only where there is one.
const attributeMark = "@"

// longestPath bounds the names of columns, in bytes.
const longestPath = 1000

// columns makes a cell of each attribute and each text within a record, named by its path.
type columns struct {
	*Structure
	paths   []string
	places  map[string]int
	counts  []int // of the records that have each
	records int
	cells   []string
	filled  []bool
}

// flatten returns cells that are valid until the next call.
func (c *columns) flatten(record *element) ([]string, error) {
	clear(c.cells)
	clear(c.filled)
	c.records++
	if record.text != "" {
		if err := c.set(record.name+"\x00", record.text); err != nil {
			return nil, err
		}
	}
	err := c.addParts(record, "")
	return c.cells, err
}

func (c *columns) addParts(e *element, prefix string) error {
	for _, a := range e.attributes {
		if err := c.set(prefix+attributeMark+a.Name.Local, strings.TrimSpace(a.Value)); err != nil {
			return err
		}
	}
	for _, group := range e.byName() {
		child := group[0]
		path := prefix + child.name
		if len(path) > longestPath {
			return fmt.Errorf("the name of the column %.40q… is over the limit of %d bytes; set records to deeper elements", path, longestPath)
		}
		var err error
		switch role := c.learn(path, group); {
		case role == list:
			err = c.set(path, string(appendList(nil, group)))
		case child.text != "" || role == leaf:
			err = cmp.Or(c.set(path, child.text), c.addParts(child, path+"."))
		default:
			err = c.addParts(child, path+".")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *columns) set(path, text string) error {
	at, known := c.places[path]
	if !known {
		if at = len(c.paths); at == input.MaxColumns-1 {
			return input.ManyColumns(0)
		}
		c.places[path], c.paths = at, append(c.paths, path)
		c.counts, c.cells, c.filled = append(c.counts, 0), append(c.cells, ""), append(c.filled, false)
	}
	if c.filled[at] {
		return fmt.Errorf("two parts of this record would both be the column %q; rename one", strings.ReplaceAll(path, attributeMark, ""))
	}
	c.cells[at], c.filled[at] = text, true
	c.counts[at]++
	return nil
}

func (c *columns) schema() table.Schema {
	schema := make(table.Schema, len(c.paths))
	for at, path := range c.paths {
		name := strings.TrimSuffix(strings.ReplaceAll(path, attributeMark, ""), "\x00")
		if _, isElement := c.places[name]; isElement && name != path {
			name = strings.Replace(path, "\x00", ".#text", 1)
		}
		schema[at].Name, schema[at].Optional = name, c.records < 2 || c.counts[at] < c.records
		if c.roles[path] == list {
			schema[at].Type = table.JSON
		}
	}
	return schema
}
