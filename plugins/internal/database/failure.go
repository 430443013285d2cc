package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func cannotConnect(err error) error {
	return sdk.Failf("connection", "cannot open the database: %v", err)
}

// refused gives a driver's error its code. It keeps nil, and an error that has a code.
func refused(err error) error {
	if _, coded := errors.AsType[*sdk.Failure](err); coded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return sdk.Failf("sql", "%v", err)
}

// badCell is the failure of a value that cannot pass exactly. Rows count from 1.
func badCell(column string, row int64, why error) error {
	return &sdk.Failure{
		Code: "badInput", Message: fmt.Sprintf("column %q, row %d: %v", column, row, why),
		Fields: table.Record{{Name: "column", Value: table.TextValue(column)}, {Name: "row", Value: table.IntValue(row)}},
	}
}
