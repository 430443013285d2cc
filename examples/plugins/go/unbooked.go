package main

import (
	"context"
	"errors"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var unbookedType = sdk.Define[unbooked](sdk.Spec{
	Type: "unbooked", Role: sdk.Combiner, Inputs: []string{"payments", "ledger"}, Ports: []string{"booked"}, ReadsTables: true,
	Help:    "Gives the payments whose key the ledger lacks, and the others on the port booked.",
	Example: sdk.Example{Settings: `key = "ref"`, Rows: `[{"ref": "P1"}, {"ref": "P2"}]`, Tables: map[string]string{"ledger": `[{"ref": "P2"}]`}},
})

type unbooked struct {
	Key string `required:"true" help:"The column that both wires have."`
}

// Run works on whole batches, and holds only the ledger in memory.
func (u *unbooked) Run(ctx context.Context, op sdk.Op) error {
	ledger, ledgerKey, err := u.open(ctx, op, "ledger")
	if err != nil {
		return err
	}
	payments, paymentKey, err := u.open(ctx, op, "payments")
	if err != nil {
		return err
	}
	op.ReleaseTables()
	entries, err := table.ReadAll(ledger)
	if err != nil {
		return err
	}
	index := table.NewIndex(entries.Column(ledgerKey))
	out, err := op.Output(sdk.Out, payments.Schema())
	if err != nil {
		return err
	}
	booked, err := op.Output("booked", payments.Schema())
	if err != nil {
		return err
	}
	return table.Each(payments, func(batch *table.Batch) error {
		var missing, found []int32
		for row, entry := range index.First(batch.Column(paymentKey)) {
			if entry < 0 {
				missing = append(missing, int32(row))
			} else {
				found = append(found, int32(row))
			}
		}
		return errors.Join(out.Write(batch.Take(missing)), booked.Write(batch.Take(found)))
	})
}

func (u *unbooked) open(ctx context.Context, op sdk.Op, handle string) (_ table.Reader, key int, _ error) {
	rows, err := op.Table(ctx, handle)
	if err != nil {
		return nil, 0, err
	}
	if key, err = rows.Schema().Lookup(u.Key); err != nil {
		return nil, 0, &sdk.Failure{Place: sdk.At("key"), Code: "columns", Message: handle + ": " + err.Error()}
	}
	return rows, key, nil
}
