// Package scratch gives private temporary files for rows that do not fit in memory.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// File is a temporary file that is gone once it is closed.
type File struct {
	*os.File
	named bool
}

// Create makes a file in the system's temporary folder. On Linux it never has a name, so not even a killed process
// leaves it behind. Elsewhere it loses its name at once, where the system allows.
func Create() (*File, error) {
	if file := createUnnamed(); file != nil {
		return &File{File: file}, nil
	}
	file, err := os.CreateTemp("", "weft-spill-*")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR names the folder): %w", err)
	}
	return &File{File: file, named: os.Remove(file.Name()) != nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.named {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
