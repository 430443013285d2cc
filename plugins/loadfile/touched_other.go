//go:build !linux

package loadfile

import "io/fs"

func touched(_, _ fs.FileInfo) bool { return false }
