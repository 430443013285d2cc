package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// harmlessWarnings are the codes that speak of a statement's form or speed, and not of its values.
var harmlessWarnings = []string{
	"1287", "1681", "3719", "3778", // deprecated syntax and character sets
	"1592", "1739", "3126", "3128", "3170", // replication, indexes and hints to the optimizer
}

// changedValue returns the first warning of the last statement by which a value may have been changed, cut or made null.
// It returns an empty text if there is none.
func (m *mysqlConn) changedValue(ctx context.Context) (string, error) {
	warnings, err := m.texts(ctx, "SHOW WARNINGS")
	for _, warning := range warnings {
		level, code, message := warning[0], warning[1], warning[2]
		if slices.Contains(harmlessWarnings, code) || strings.Contains(message, " is deprecated") {
			continue
		}
		// Even in strict mode, some losses get only a note.
		if level != "Note" || strings.Contains(message, "for column") {
			return message, nil
		}
	}
	return "", err
}

// refuseChangedValue is for a user's own statement.
func (m *mysqlConn) refuseChangedValue(ctx context.Context) error {
	warning, err := m.changedValue(ctx)
	if warning != "" {
		return fmt.Errorf("the server cut a value short, changed it or made it null: %s; keep such values out with WHERE, CASE or NULLIF, or raise the server's limit", warning)
	}
	return err
}
