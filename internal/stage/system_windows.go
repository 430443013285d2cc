package stage

import (
	"io/fs"
	"os"
)

// On Windows a file takes its access rights from its folder, and a folder cannot be synced.

func keepOwner(*os.File, fs.FileInfo) {}
func syncFolder(string) error         { return nil }
