package parquet

import (
	"strings"
	"testing"
)

func TestAColumnThatClaimsBillionsOfFieldsIsRefusedUnread(t *testing.T) {
	// Version 1, and a schema of two elements: a root named "r", and an optional INT32 named "v". No rows or row groups.
	file := func(rootChildren string) []byte {
		footer := "\x15\x02\x19\x2c" + "\x48\x01r\x15" + rootChildren + "\x00" + "\x15\x02\x25\x02\x18\x01v\x00" + "\x16\x00\x19\x0c\x00"
		return []byte("PAR1" + footer + string(rune(len(footer))) + "\x00\x00\x00PAR1")
	}
	if got, err := load(file("\x02")); err != nil || got != "v:int" {
		t.Errorf("one child gave %q, %v", got, err)
	}
	for _, children := range []string{"\x04", "\xfe\xff\xff\xff\x0f"} {
		if _, err := load(file(children)); err == nil || !strings.Contains(err.Error(), "more fields than the footer lists") {
			t.Errorf("%q gave %v", children, err)
		}
	}
}

func TestAColumnOfALogicalTypeThatIsNewIsReadAsItIsStored(t *testing.T) {
	// As above, but "v" has a logical type with the id 100.
	const footer = "\x15\x02\x19\x2c" + "\x48\x01r\x15\x02\x00" + "\x15\x02\x25\x02\x18\x01v\x6c\x0c\xc8\x01\x00\x00\x00" + "\x16\x00\x19\x0c\x00"
	if got, err := load([]byte("PAR1" + footer + string(rune(len(footer))) + "\x00\x00\x00PAR1")); err != nil || got != "v:int" {
		t.Errorf("got %q, %v", got, err)
	}
}
