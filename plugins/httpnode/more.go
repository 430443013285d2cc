package httpnode

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/web"
)

// These match the keys by which APIs speak of their paging, in lower case and with only their letters.
var (
	moreKey        = regexp.MustCompile(`^(has|is)?(more|next|truncated)(page|pages|results|records|items|data)?$`)
	lastKey        = regexp.MustCompile(`^(islast(page)?|lastpage)$`)
	nextKey        = regexp.MustCompile(`^((odata)?next(page|records)?(cursor|token|url|uri|link|href|offset|key|marker|number)?|continuationtoken|lastevaluatedkey)$`)
	cursorKey      = regexp.MustCompile(`^next|(cursor|token|after|marker|scrollid|bookmark|offset)$|^continu`)
	backwardKey    = regexp.MustCompile(`prev|before|startcursor|sync`)
	recordCountKey = regexp.MustCompile(`^(total(count|results|size|items|records|elements|entries)|odatacount)$`)
	pageCountKey   = regexp.MustCompile(`^(totalpages|pagecount|lastpage)$`)
	pageSizeKey    = regexp.MustCompile(`^(limit|offset|skip|page|perpage|pagesize|startat|maxresults)$`)
	notLetter      = regexp.MustCompile(`[^a-z]`)
	contentRange   = regexp.MustCompile(`/(\d+)$`)
)

func fold(key string) string { return notLetter.ReplaceAllString(strings.ToLower(key), "") }

// member is a value beside an answer's records.
type member struct {
	path, key string // the key is folded
	value     json.RawMessage
	inPaging  bool // a page's size or place is beside it
}

func (m member) String() string {
	return fmt.Sprintf("has %s = %s", m.path, web.Excerpt(string(m.value)))
}

func (m member) countsRecords() bool {
	return recordCountKey.MatchString(m.key) || m.path == "count" || (m.inPaging && (m.key == "total" || m.key == "count"))
}

// envelope returns the members of an answer's objects, other than lists and the records. A list of links gives its next.
func envelope(document json.RawMessage, prefix, records string) (members []member) {
	const deepest = 8
	var object map[string]json.RawMessage
	if strings.Count(prefix, ".") > deepest || json.Unmarshal(document, &object) != nil {
		return nil
	}
	keys := slices.Sorted(maps.Keys(object))
	inPaging := prefix == "meta." || slices.ContainsFunc(keys, func(key string) bool { return pageSizeKey.MatchString(fold(key)) })
	for _, key := range keys {
		switch value, path := object[key], prefix+key; {
		case path == records:
		case value[0] == '[' && strings.HasPrefix(fold(key), "link"):
			members = append(members, nextInLinks(value, path)...)
		case value[0] != '[':
			members = append(append(members, member{path, fold(key), value, inPaging}), envelope(value, path+".", records)...)
		}
	}
	return members
}

// nextInLinks reads links such as PayPal's, which have a rel, and FHIR's, which have a relation.
func nextInLinks(list json.RawMessage, path string) []member {
	var links []struct{ Rel, Relation string }
	_ = json.Unmarshal(list, &links) // any other list has no links
	for i, link := range links {
		if link.Rel == "next" || link.Relation == "next" {
			return []member{{path: fmt.Sprint(path, ".", i), key: "next", value: json.RawMessage(`"next"`)}}
		}
	}
	return nil
}

func (p page) envelope() []member {
	if p.recordsPath == "" && !holdsList(p.document) {
		return nil // it is one record, whose keys are data
	}
	return envelope(p.document, "", p.recordsPath)
}

// findFlag returns the position of a member which says that there is more, or that there is not, or else -1.
func findFlag(members []member, more bool) int {
	return slices.IndexFunc(members, func(m member) bool {
		flag, err := strconv.ParseBool(web.Text(m.value))
		if isDigit := len(web.Text(m.value)) == 1; err != nil || (isDigit && !strings.HasPrefix(m.key, "has")) {
			return false // next_page = 1 and last_page = 1 are numbers
		}
		return (flag == more && moreKey.MatchString(m.key)) || (flag != more && lastKey.MatchString(m.key))
	})
}

// signOfMore words whatever shows that a page, which the settings take for the last, is not. It is empty if nothing does.
func (p *pager) signOfMore(last page) string {
	members := last.envelope()
	if at := findFlag(members, true); at >= 0 {
		return members[at].String()
	}
	if p.mayMissPageZero() {
		if at := slices.IndexFunc(members, func(m member) bool { return m.countsRecords() && p.promisesMore(m, false) }); at >= 0 {
			return members[at].String()
		}
	}
	// Settings that have led to a second page, or that count pages, know the API better than a key's name does.
	if p.done > 1 || p.By == "offset" || p.By == "number" || findFlag(members, false) >= 0 {
		return ""
	}
	_, lacksCursor := web.Pick(last.document, p.Next)
	for _, m := range members {
		if p.promisesMore(m, lacksCursor != nil) {
			return m.String()
		}
	}
	return p.signInHeaders(last.Response)
}

func holdsList(document json.RawMessage) bool {
	var object map[string]json.RawMessage
	return json.Unmarshal(document, &object) == nil &&
		slices.ContainsFunc(slices.Collect(maps.Values(object)), func(value json.RawMessage) bool { return value[0] == '[' })
}

func (p *pager) promisesMore(m member, lacksCursor bool) bool {
	count, notNumber := strconv.ParseInt(web.Text(m.value), 10, 64)
	switch {
	case blank.Match(m.value) || m.path == p.Next:
		return false
	case m.countsRecords():
		return count > p.rows
	case pageCountKey.MatchString(m.key):
		return count > 1
	case m.path == "offset" && notNumber != nil && m.value[0] == '"': // Airtable's cursor
		return true
	}
	mayBeCursor := m.value[0] == '"' || (notNumber == nil && m.key != "offset")
	return nextKey.MatchString(m.key) || (lacksCursor && mayBeCursor && cursorKey.MatchString(m.key) && !backwardKey.MatchString(m.key))
}

func (p *pager) signInHeaders(response *web.Response) string {
	header := response.Header
	total := header.Get("X-Total-Count")
	if found := contentRange.FindStringSubmatch(header.Get("Content-Range")); found != nil && !strings.HasPrefix(header.Get("Content-Range"), "bytes") {
		total = found[1]
	}
	switch count, err := strconv.ParseInt(total, 10, 64); {
	case nextLink(header) != "":
		return "links to a next page"
	case header.Get("X-Next-Page") != "":
		return "has the header X-Next-Page"
	case count > p.rows:
		return fmt.Sprintf("has %d records, and its headers count %d", p.rows, count)
	case response.Status == http.StatusPartialContent && err != nil:
		return "is 206 Partial Content"
	}
	return ""
}
