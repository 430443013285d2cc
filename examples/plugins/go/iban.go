package main

import (
	"context"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var ibanType = sdk.Define[iban](sdk.Spec{
	Type: "check-iban", Help: "Adds the column country, and raises an error on each row whose IBAN has wrong check digits.",
	Example: sdk.Example{Rows: `[{"iban": "GB82 WEST 1234 5698 7654 32"}]`},
})

type iban struct {
	Column string `default:"iban" help:"The column of account numbers."`
}

func (i *iban) Run(ctx context.Context, op sdk.Op) error {
	return sdk.EachRow(ctx, op, table.Schema{{Name: "country", Type: table.Text}}, func(row *sdk.Row) error {
		cell := row.Get(i.Column)
		if account := strings.ToUpper(strings.ReplaceAll(cell.String(), " ", "")); isIBAN(account) {
			row.Set("country", table.TextValue(account[:2]))
		} else if !cell.IsNull() {
			row.Raise(table.Error, strconv.Quote(cell.String())+" is not an IBAN")
		}
		return nil
	})
}

var ibanShape = regexp.MustCompile(`^[A-Z]{2}\d\d[A-Z\d]{11,30}$`)

// isIBAN moves the first four characters to the end, reads A as 10 up to Z as 35, and expects 1 modulo 97.
func isIBAN(account string) bool {
	if !ibanShape.MatchString(account) {
		return false
	}
	var digits []byte
	for _, character := range account[4:] + account[:4] {
		value, _ := strconv.ParseInt(string(character), 36, 64)
		digits = strconv.AppendInt(digits, value, 10)
	}
	number, _ := new(big.Int).SetString(string(digits), 10)
	return number.Mod(number, big.NewInt(97)).Int64() == 1
}
