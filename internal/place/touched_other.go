//go:build !linux

package place

import "io/fs"

func touched(_, _ fs.FileInfo) bool { return false }
