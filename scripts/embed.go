// Package scripts holds the helpers that a script node can import as "weft/NAME".
package scripts

import "embed"

// Helpers has one TypeScript file for each helper.
//
//go:embed money.ts fuzzy.ts pivot.ts reconcile.ts
var Helpers embed.FS
