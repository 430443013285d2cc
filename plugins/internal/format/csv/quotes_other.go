//go:build !amd64

package csv

// These leave all of the work to the portable loops that follow them.

func halveQuotes([]byte) (from, to int) { return 0, 0 }

func doubleQuotes(_, _ []byte) (from, to int) { return 0, 0 }
