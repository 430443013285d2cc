// Package excerpt shortens text for messages, logs and pages.
package excerpt

import "unicode/utf8"

// Mark ends a text that was cut. Redaction knows the start of a secret by it.
const Mark = "…"

// Cut returns text whole if it has at most mostBytes. Otherwise it returns the whole characters that fit, and then Mark.
func Cut(text string, mostBytes int) string {
	if len(text) <= mostBytes {
		return text
	}
	end := mostBytes
	for end > max(0, mostBytes-utf8.UTFMax+1) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + Mark
}

// CutCharacters is [Cut] for a limit in characters, as a reader or a column's width would count.
func CutCharacters(text string, most int) string {
	for at := range text {
		if most == 0 {
			return Cut(text, at)
		}
		most--
	}
	return text
}
