package sdk

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ByteSize is a number of bytes, written as a text such as "512MiB".
type ByteSize int64

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kKMGT]i?B|B)$`)
	sizeUnits   = map[string]float64{
		"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40,
	}
)

// UnmarshalText reads a number and its unit: B, kB, MB, GB, TB, KiB, MiB, GiB or TiB.
func (s *ByteSize) UnmarshalText(text []byte) error {
	if parts := sizePattern.FindStringSubmatch(string(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if bytes := number * sizeUnits[strings.ToUpper(parts[2])]; bytes >= 1 && bytes < math.MaxInt64 {
			*s = ByteSize(bytes)
			return nil
		}
	}
	return fmt.Errorf(`%q is not a size; write one like "512MiB"`, text)
}

// String returns the size in the largest binary unit that divides it.
func (s ByteSize) String() string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for s != 0 && s%1024 == 0 && len(units) > 1 {
		s, units = s/1024, units[1:]
	}
	return strconv.FormatInt(int64(s), 10) + units[0]
}
