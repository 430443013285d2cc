package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// unruly is a stranger's plugin. It gives one row, and then does as it is told.
type unruly struct {
	Then string `default:"behave" enum:"behave,quit,panic,freeze,hang,change,fail,act"`
}

func serveUnruly() { sdk.Serve(sdk.Define[unruly](sdk.Spec{Type: "unruly", Role: sdk.Source})) }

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
	case "act":
		if err := op.Permit(ctx, sdk.Unrepeatable); err != nil {
			return err
		}
		op.Log().Info("half sent")
		time.Sleep(time.Hour)
	case "change":
		return out.Write(sdktest.Table("other:int", "1"))
	case "fail":
		return &sdk.Failure{Place: sdk.At("then"), Code: "quota", Message: "over quota", Fields: table.Record{{Name: "used", Value: table.IntValue(12)}}}
	}
	return nil
}
