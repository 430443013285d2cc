package formula

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// A match cannot be interrupted, and takes time in proportion to its pattern's steps times its text's length.
const (
	maxPatternSteps = 20_000
	maxMatchWork    = 1 << 30
)

type pattern struct {
	*regexp.Regexp
	steps int
}

var patterns = compiled[pattern]{compile: func(text string) (pattern, error) {
	tooLarge := errors.New("the pattern is too large; it may compile to 20,000 steps")
	if len(text) > maxPatternSteps {
		return pattern{}, tooLarge
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return pattern{}, fmt.Errorf("%s is not an RE2 pattern: %.200s", convert.Show(table.TextValue(text)), strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if steps(parsed) > maxPatternSteps {
		return pattern{}, tooLarge
	}
	expression, err := regexp.Compile(text)
	return pattern{expression, steps(parsed)}, err
}}

// steps estimates the size of the program that a pattern compiles to.
func steps(parsed *syntax.Regexp) int {
	count := 1
	if parsed.Op == syntax.OpLiteral {
		count = len(parsed.Rune)
	}
	for _, sub := range parsed.Sub {
		count += steps(sub)
	}
	if parsed.Op == syntax.OpRepeat {
		count *= max(1, parsed.Min, parsed.Max)
	}
	return count
}

var patternFunctions = []*function{
	{
		signature: "test(text, pattern)", takes: []need{aText, patterns.need()},
		help: "True if the RE2 pattern matches anywhere in the text.", example: `test("PO-1207", "^PO-\d+$")`, result: `true`,
		bind: func(c *call) *node {
			return c.computes(table.Bool, func(in *operands) *table.Column {
				patternAt := patternsOf(in)
				return in.bools(func(i int) (bool, error) {
					p, err := patternAt(i)
					return err == nil && p.MatchString(in.text(0, i)), err
				})
			})
		},
	},
	{
		signature: "extract(text, pattern)", takes: []need{aText, patterns.need()}, bind: rewrites(extract),
		help:    "What the first group of the pattern matches, or the whole match if it has no group. It is null if nothing matches.",
		example: `extract("paid PO-1207 in full", "PO-(\d+)")`, result: `"1207"`,
	},
	{
		signature: "replaceRegex(text, pattern, replacement)", takes: []need{aTextOnly, patterns.need(), aText}, bind: rewrites(replaceRegex),
		help:    "Replaces every match. In the replacement, $1 or ${name} is a group and $$ is a dollar sign.",
		example: `replaceRegex("Lovelace, Ada", "(\w+), (\w+)", "$2_$1")`, result: `"Ada_Lovelace"`,
	},
}

func patternsOf(in *operands) func(i int) (pattern, error) {
	patternAt := patterns.of(in, 1)
	return func(i int) (pattern, error) {
		p, err := patternAt(i)
		if size := len(in.text(0, i)); err == nil && p.steps*size > maxMatchWork {
			err = fmt.Errorf("a text of %d bytes is too long for so large a pattern", size)
		}
		return p, err
	}
}

func rewrites(write func(dst []byte, in *operands, i int, p pattern) ([]byte, error)) func(*call) *node {
	return givesText(func(in *operands) *table.Column {
		patternAt := patternsOf(in)
		return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
			p, err := patternAt(i)
			if err != nil {
				return nil, err
			}
			return write(dst, in, i, p)
		})
	})
}

func extract(dst []byte, in *operands, i int, p pattern) ([]byte, error) {
	text := in.text(0, i)
	match, group := p.FindStringSubmatchIndex(text), 2*min(1, p.NumSubexp())
	if match == nil || match[group] < 0 {
		return nil, errNull
	}
	return append(dst, text[match[group]:match[group+1]]...), nil
}

func replaceRegex(dst []byte, in *operands, i int, p pattern) ([]byte, error) {
	text := in.text(0, i)
	template, err := p.braceGroups(in.text(2, i))
	if err != nil {
		return nil, err
	}
	const surelyShort = 1 << 16
	if (len(text)+1)*(len(template)+1) > surelyShort {
		size, groups := len(text), strings.Count(template, "$")
		p.ReplaceAllStringFunc(text, func(match string) string {
			in.poll()
			size += len(template) + (groups-1)*len(match)
			return ""
		})
		if size > maxTextBytes {
			return nil, errTextTooLong
		}
	}
	return append(dst, p.ReplaceAllString(text, template)...), nil
}

// braceGroups writes $1 as ${1}, since Go would read "$1_a" as the group named 1_a. It refuses a group that the pattern
// lacks, for which Go would write nothing.
func (p pattern) braceGroups(template string) (string, error) {
	var braced []byte
	for {
		before, after, found := strings.Cut(template, "$")
		if !found {
			return string(braced) + template, nil
		}
		name, size := groupAt(after)
		switch braced, template = append(append(braced, before...), '$'), after[size:]; {
		case name == "" && strings.HasPrefix(template, "$"):
			braced, template = append(braced, '$'), template[1:]
		case name == "":
		case !p.hasGroup(name):
			return "", fmt.Errorf("the replacement has $%.40s, but the pattern has no such group; write $$ for a dollar sign, and ${1}0 for a digit after a group", after[:size])
		default:
			braced = append(append(append(braced, '{'), name...), '}')
		}
	}
}

// groupAt returns the group that a text names after a dollar sign, if any, and how many bytes that takes.
func groupAt(text string) (name string, size int) {
	if rest := strings.TrimLeft(text, "0123456789"); len(rest) < len(text) {
		return text[:len(text)-len(rest)], len(text) - len(rest)
	}
	inner, braced := strings.CutPrefix(text, "{")
	rest := strings.TrimLeftFunc(inner, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	switch name = inner[:len(inner)-len(rest)]; {
	case !braced:
		return name, len(name)
	case name != "" && strings.HasPrefix(rest, "}"):
		return name, len(name) + len("{}")
	}
	return "", 0
}

func (p pattern) hasGroup(name string) bool {
	if number, err := strconv.Atoi(name); err == nil && (name[0] != '0' || name == "0") {
		return number <= p.NumSubexp()
	}
	return p.SubexpIndex(name) >= 0
}
