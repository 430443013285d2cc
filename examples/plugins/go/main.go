// Command weft-plugin-bank is an example of a third party's plugin. It reads a bank's fixed-width files, checks their
// account numbers, sets aside the payments that a ledger has already, and writes the rest as a Markdown table.
package main

import "github.com/weft/weft/sdk"

func main() { sdk.Serve(fixedWidthType, ibanType, unbookedType, markdownType) }
