package place

import (
	"io/fs"
	"syscall"
)

// touched notices a rewrite that kept the file's size and put its time back, by the one time that no program can set.
// A name that comes or goes moves that time too, but leaves the bytes alone.
func touched(first, now fs.FileInfo) bool {
	before, after := first.Sys().(*syscall.Stat_t), now.Sys().(*syscall.Stat_t)
	return before.Ctim != after.Ctim && before.Nlink == after.Nlink
}
