//go:build !purego

package csv

import "golang.org/x/sys/cpu"

func markBlocks(blocks []marks, text []byte, delimiter byte) {
	if cpu.X86.HasAVX2 {
		markAVX2(blocks, text[:len(blocks)*blockBytes], delimiter)
	} else {
		markPortably(blocks, text, delimiter)
	}
}

//go:noescape
func markAVX2(blocks []marks, text []byte, delimiter byte)
