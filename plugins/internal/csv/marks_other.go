//go:build !amd64 || purego

package csv

func markBlocks(blocks []marks, text []byte, delimiter byte) { markPortably(blocks, text, delimiter) }
