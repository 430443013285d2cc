//go:build !amd64 || purego

package csv

func markBlocks(blocks []marks, text []byte, delimiter byte) { markPortably(blocks, text, delimiter) }

func listMarks(blocks []marks, positions, counts []int32) (separators, lineEnds int) {
	return listPortably(blocks, positions, counts)
}
