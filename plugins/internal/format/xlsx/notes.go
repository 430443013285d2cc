package xlsx

import (
	"cmp"
	"strings"
)

// readNotes returns the notes on a sheet's cells.
func (a *archive) readNotes(sheet string) (map[place]string, error) {
	var part struct {
		Notes []struct {
			Cell string   `xml:"ref,attr"`
			Text string   `xml:"text>t"`
			Runs []string `xml:"text>r>t"`
		} `xml:"commentList>comment"`
	}
	own, err := a.linksOf(sheet)
	if err := cmp.Or(err, a.decode(own.to("comments"), &part)); err != nil {
		return nil, err
	}
	notes := map[place]string{}
	for _, note := range part.Notes {
		if at, ok := parsePlace(note.Cell); ok {
			notes[at] = unescape(note.Text + strings.Join(note.Runs, ""))
		}
	}
	return notes, nil
}
