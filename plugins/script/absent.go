package script

import (
	"fmt"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// vetAbsent fails the script for reading a name that is no column, unless it is prepared to get undefined.
func (c *columnSet) vetAbsent(p *property) {
	if p.written {
		return
	}
	s := c.s
	given := s.cautionOfRead(p.name)
	if given == guarded {
		return
	}
	if p.needs == nil {
		p.needs = new(c.cautionNeeded(p.name))
	}
	if given >= *p.needs {
		return
	}
	message := fmt.Sprintf("the script read the column %q, which is not there; %s", p.name, suggest.Hint(p.name, "the columns", c.schema.Names()))
	if s.current != nil {
		message = fmt.Sprintf("row %d: %s", s.rowNumber, message)
	}
	s.abort(sdk.Failf(codeScript, "%s (if it may be absent, follow it with ?? null)", message))
}

func (c *columnSet) cautionNeeded(name string) caution {
	_, isNear := suggest.Nearest(name, c.schema.Names())
	switch {
	case c.s.isProbe(name), c.s.program.reads.assigned[name] && !suggest.IsSlipFor(name, c.schema.Names()):
		return unguarded
	case isNear:
		return guarded
	}
	return tested
}

// cautionOfRead judges the read that is under way. Built-in functions read a property to learn whether it is there.
func (s *session) cautionOfRead(name string) caution {
	frame := s.topFrame()
	if frame.SrcName() != bundleName {
		return guarded
	}
	at := s.siteOf(frame).read
	unplaced, isUnplaced := s.program.reads.byName[name]
	switch {
	case at != nil && at.name == name:
		return at.caution
	case at != nil && at.computed:
		return max(at.caution, unplaced)
	case isUnplaced:
		return unplaced
	}
	return guarded
}
