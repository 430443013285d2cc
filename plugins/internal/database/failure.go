package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const codeConnection, codeSQL = "connection", "sql"

func cannotConnect(err error) error {
	return sdk.Failf(codeConnection, "cannot open the database: %v", err)
}

// coded gives a driver's error its code. It keeps nil, and an error that has a code.
func (a Address) coded(err error) error {
	if _, coded := errors.AsType[*sdk.Failure](err); coded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if code := a.dialect.code(err); code != codeConnection {
		return sdk.Failf(code, "%v", err)
	}
	return sdk.Failf(codeConnection, "the connection to the database was lost: %v", err)
}

// isNetworks reports whether an error is that of a socket.
func isNetworks(err error) bool {
	_, is := errors.AsType[*net.OpError](err)
	return is || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// badCell is the failure of a value that cannot pass exactly. Rows count from 1.
func badCell(column string, row int64, why error) error {
	return &sdk.Failure{
		Code: "badInput", Message: fmt.Sprintf("column %q, row %d: %v", column, row, why),
		Fields: table.Record{{Name: "column", Value: table.TextValue(column)}, {Name: "row", Value: table.IntValue(row)}},
	}
}
