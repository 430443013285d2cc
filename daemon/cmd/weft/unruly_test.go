package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// unruly is a stranger's plugin. It gives one row, and then does as it is told.
type unruly struct {
	Then string `default:"behave" enum:"behave,quit,panic,freeze,hang,change,fail,act,flood,await"`
}

func serveUnruly() {
	sdk.Serve(sdk.Define[unruly](sdk.Spec{Type: "unruly", Role: sdk.Source}), sdk.Define[flawed](sdk.Spec{Type: "flawed", Help: "Hands rows on."}))
}

func (u *unruly) Run(ctx context.Context, op sdk.Op) error {
	row := sdktest.Table("sees:text", strconv.Quote(os.Getenv("WEFT_SECRET_TOKEN")+os.Getenv("UNRELATED")))
	out, err := op.Output(sdk.Out, row.Schema())
	if err != nil {
		return err
	}
	if err := out.Write(row); err != nil {
		return err
	}
	switch u.Then {
	case "quit":
		os.Exit(0)
	case "panic":
		panic("it all went wrong")
	case "freeze":
		return exec.Command("kill", "-STOP", fmt.Sprint(os.Getpid())).Run()
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		for {
			fmt.Fprintln(os.Stderr, strings.Repeat("blah ", 1000))
		}
	case "act":
		if err := op.Permit(ctx, sdk.Unrepeatable); err != nil {
			return err
		}
		op.Log().Info("half sent")
		time.Sleep(time.Hour)
	case "await":
		op.Log().Info("under way")
		for _, err := os.Stat(op.Info().Path("go")); err != nil; _, err = os.Stat(op.Info().Path("go")) {
			time.Sleep(50 * time.Millisecond)
		}
	case "change":
		return out.Write(sdktest.Table("other:int", "1"))
	case "fail":
		return &sdk.Failure{Place: sdk.At("then"), Code: "quota", Message: "over quota", Fields: table.Record{{Name: "used", Value: table.IntValue(12)}}}
	}
	return nil
}

// flawed hands its rows on, with one flaw for the conformance test to find.
type flawed struct {
	Flaw  string `enum:"unasked,brittle,needsRows,lossy,small,deaf,litters" help:"Which."`
	Parts int    `default:"1" help:"A divisor."`
}

func (f *flawed) Run(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	batch, err := table.ReadAll(rows)
	if err != nil {
		if f.Flaw == "deaf" {
			time.Sleep(time.Hour)
		}
		return err
	}
	switch f.Flaw {
	case "unasked", "litters":
		if err := os.WriteFile(op.Info().Path("made"), nil, 0o600); err != nil || f.Flaw == "unasked" {
			return err
		}
		if err := op.Permit(ctx, sdk.Repeatable); err != nil {
			return err
		}
	case "brittle":
		op.Progress(int64(1/f.Parts), 1)
	case "needsRows":
		if batch.Len() == 0 {
			panic("no first row")
		}
	case "lossy":
		if at := batch.Schema().Find("extra 2 int"); at >= 0 {
			batch = table.Record{{Name: "extra 2 int", Value: table.FloatValue(batch.Column(at).Value(0).Float())}}.Batch()
		}
	case "small":
		if batch.Size() > 4<<20 {
			return os.ErrInvalid
		}
	}
	return sdk.WriteBatch(op, sdk.Out, batch)
}
