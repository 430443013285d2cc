package formula

import (
	"strings"
	"sync"
)

// compiled keeps what texts have been compiled to, such as patterns, within bounds, since they may come from data.
type compiled[T any] struct {
	compile func(string) (T, error)
	mu      sync.Mutex
	known   map[string]T
}

func (c *compiled[T]) get(text string) (T, error) {
	const most = 128
	c.mu.Lock()
	result, ok := c.known[text]
	c.mu.Unlock()
	if ok {
		return result, nil
	}
	text = strings.Clone(text) // it may be part of a column
	result, err := c.compile(text)
	if err != nil {
		return result, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || len(c.known) >= most {
		c.known = map[string]T{}
	}
	c.known[text] = result
	return result, nil
}

// need is for an argument that is compiled. One that is known before the run is checked then.
func (c *compiled[T]) need() need {
	return aText.checkedBy(func(text string) error {
		_, err := c.get(text)
		return err
	})
}

// of returns a function that gives what an argument compiles to on each row.
func (c *compiled[T]) of(in *operands, arg int) func(i int) (T, error) {
	var last string
	var result T
	var err error
	started := false
	return func(i int) (T, error) {
		if text := in.text(arg, i); !started || text != last {
			last, started = text, true
			result, err = c.get(text)
		}
		return result, err
	}
}
