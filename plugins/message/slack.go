package message

import (
	"regexp"
	"strings"
	"unicode"
)

// Slack has no escape for its formatting, and what a character does depends on its place: an underscore must stay as it
// is in a link's address. So a value's active characters are first marked, as Unicode's noncharacters from firstMark on,
// and made harmless once the whole text is known.
const (
	activeCharacters = "*_~`.:@#!|>"
	firstMark        = '\uFDD0'
	zeroWidthSpace   = "\u200B"
)

var (
	entities   = strings.NewReplacer("&", "&amp;", "<", "&lt;")
	lookalikes = map[rune]rune{'*': '∗', '_': 'ˍ', '~': '∼', '`': 'ˋ'}
	// inAddress has the characters that would end an address, or start formatting after it.
	inAddress = map[rune]string{'*': "%2A", '`': "%60", '|': "%7C", '>': "%3E"}
	// ownAddress matches what the template itself makes an address: the target of a <…>, or a URL that it begins.
	ownAddress = regexp.MustCompile(`<([^\s<>|]+)(?:\|[^<>\n]*)?>|(https?://[^\s<>]+)`)
)

// markValue is what a template does to each value that it prints for a webhook.
func markValue(value string) string {
	return strings.Map(func(r rune) rune {
		if at := strings.IndexRune(activeCharacters, r); at >= 0 {
			return firstMark + rune(at)
		}
		if _, isMark := unmark(r); isMark {
			return unicode.ReplacementChar
		}
		return r
	}, entities.Replace(value))
}

func unmark(r rune) (original rune, isMark bool) {
	if at := int(r - firstMark); at >= 0 && at < len(activeCharacters) {
		return rune(activeCharacters[at]), true
	}
	return r, false
}

// defuse returns the text to post, in which no marked character is markup.
func defuse(text string) string {
	var posted strings.Builder
	done := 0
	for _, at := range ownAddress.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		posted.WriteString(defuseProse(text[done:start]) + defuseAddress(text[start:end]))
		done = end
	}
	return posted.String() + defuseProse(text[done:])
}

func defuseAddress(address string) string {
	var posted strings.Builder
	for at, marked := range address {
		switch r, isMark := unmark(marked); {
		case isMark && at == 0 && strings.ContainsRune("!@#", r): // the link would be a mention
			posted.WriteString(zeroWidthSpace + string(r))
		case isMark && inAddress[r] != "":
			posted.WriteString(inAddress[r])
		default:
			posted.WriteRune(r)
		}
	}
	return posted.String()
}

// defuseProse leaves alone what cannot be markup, so that snake_case, 1.50 and 09:30 can still be copied.
func defuseProse(prose string) string {
	var posted strings.Builder
	inWord := func(r rune) bool { return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	runes := []rune("\n" + prose + "\n")
	for i := 1; i < len(runes)-1; i++ {
		r, isMark := unmark(runes[i])
		before, _ := unmark(runes[i-1])
		after, _ := unmark(runes[i+1])
		switch {
		case !isMark || (r == '_' && inWord(before) && inWord(after)):
			posted.WriteRune(r)
		case lookalikes[r] != 0:
			posted.WriteRune(lookalikes[r])
		case r == '>' && unicode.IsSpace(before) && (before == '\n' || unicode.IsSpace(runes[i-2])): // a quotation
			posted.WriteString(zeroWidthSpace + "&gt;")
		case r == '>':
			posted.WriteString("&gt;")
		case before == '<': // a mention
			posted.WriteString(zeroWidthSpace + string(r))
		case r != '!' && r != '|' && (unicode.IsLetter(after) || lookalikes[after] != 0 || (r == ':' && after == '/')): // a domain, URL, emoji, @here or #channel
			posted.WriteString(string(r) + zeroWidthSpace)
		default:
			posted.WriteRune(r)
		}
	}
	return posted.String()
}
