package excerpt

import "testing"

func TestCutKeepsWholeCharacters(t *testing.T) {
	for most, want := range map[int]string{0: "…", 1: "a…", 2: "a…", 3: "aé…", 6: "aé…", 7: "aé🙂…", 8: "aé🙂z", 9: "aé🙂z"} {
		if got := Cut("aé🙂z", most); got != want {
			t.Errorf("at most %d bytes: got %q, want %q", most, got, want)
		}
	}
}

func TestCutCharactersCountsNoBytes(t *testing.T) {
	for most, want := range map[int]string{2: "aé…", 3: "aé🙂…", 4: "aé🙂z"} {
		if got := CutCharacters("aé🙂z", most); got != want {
			t.Errorf("at most %d characters: got %q, want %q", most, got, want)
		}
	}
}
