package edit

import (
	"strconv"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
)

// FollowRename returns a text whose alert and triggers name a workflow by its new name.
func FollowRename(text, old, now string) (string, error) {
	document, err := tomledit.Parse(text)
	if err != nil {
		return "", err
	}
	after := []string{"triggers", "after"}
	paths := [][]string{{"alert"}, after, below(after, "workflow")}
	leaders, _ := document.Get(after...)
	for i := range leaders.Members {
		paths = append(paths, below(after, strconv.Itoa(i)), below(after, strconv.Itoa(i), "workflow"))
	}
	for _, path := range paths {
		if name, _ := document.Get(path...); name.Kind == tomledit.Text && name.Text == old {
			document = document.With(path, tomledit.TextValue(now))
		}
	}
	text, _, err = tomledit.Update(text, document)
	return text, err
}
