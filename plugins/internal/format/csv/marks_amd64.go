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

func listMarks(blocks []marks, positions, counts []int32) (separators, lineEnds int) {
	if cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		return listBMI(blocks, positions, counts)
	}
	return listPortably(blocks, positions, counts)
}

//go:noescape
func listBMI(blocks []marks, positions, counts []int32) (separators, lineEnds int)
