// Typecheck finds what would not compile on another system, in seconds where compiling takes minutes.
//
//	go run ./internal/typecheck OS/ARCH PACKAGE…
package main

import (
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: typecheck OS/ARCH PACKAGE…")
	}
	system, architecture, _ := strings.Cut(os.Args[1], "/")
	loaded, err := packages.Load(&packages.Config{
		// With NeedDeps every dependency is checked from its source, so nothing is compiled.
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"),
	}, os.Args[2:]...)
	if err != nil {
		log.Fatal(err)
	}
	if len(loaded) == 0 {
		log.Fatal("no package matches")
	}
	if packages.PrintErrors(loaded) > 0 {
		os.Exit(1)
	}
}
