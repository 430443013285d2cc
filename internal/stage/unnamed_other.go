//go:build !linux

package stage

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has files without names, and early write-back.

func createUnnamed(string, fs.FileMode) *os.File  { return nil }
func link(*os.File, string) error                 { return errors.ErrUnsupported }
func startWriteBack(*os.File, int64, int64)       {}
func linkBeside(*os.File, string) (string, error) { return "", errors.ErrUnsupported }
