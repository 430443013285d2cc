package httpnode

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
)

type paging struct {
	By       string `required:"true" enum:"link,cursor,id,offset,number,none" help:"link follows the Link header, cursor a value in each answer, id the last record's id, offset counts rows and number pages. none takes the first page only."`
	Next     string `help:"For cursor: the path to the next cursor or URL in each answer."`
	ID       string `name:"id" help:"For id: the path to the id in a record. By default id."`
	Param    string `help:"The query's parameter for the cursor, id, offset or number. By default starting_after, offset or page; without one a cursor is a URL."`
	Start    *int64 `help:"The first offset or number. By default 0, and for pages 1."`
	Total    string `help:"The path to the count of all records, which the table must then have."`
	MaxPages int    `default:"10000" min:"1" help:"The node fails if there are more."`
}

func (p *paging) check() []sdk.Problem {
	if p != nil && (p.By == "cursor") != (p.Next != "") {
		return []sdk.Problem{{Place: sdk.At("page"), Message: `by = "cursor" and next go together`, Hint: `such as { by = "cursor", next = "meta.next", param = "cursor" }`}}
	}
	if p != nil && p.ID != "" && p.By != "id" {
		return []sdk.Problem{{Place: sdk.At("page", "id"), Message: `id is only for by = "id"`}}
	}
	return nil
}

func (p *paging) mayMissPageZero() bool { return p.By == "number" && p.Start == nil }

// pager decides after each page whether there is another. Whenever it cannot tell, the node fails.
type pager struct {
	paging
	base        *url.URL
	done        int
	lastID      string
	previous    map[string]bool // the last page's records
	rows, total int64           // total is -1 while it is unknown
	seen        map[[sha256.Size]byte]bool
}

func newPager(settings *paging, base *url.URL) *pager {
	return &pager{paging: *cmp.Or(settings, &paging{}), base: base, total: -1, seen: map[[sha256.Size]byte]bool{}}
}

// counted returns the address of the first page, and of any other that goes by an offset or a number.
func (p *pager) counted() *url.URL {
	switch p.By {
	case "offset":
		return withQuery(p.base, map[string]string{cmp.Or(p.Param, "offset"): strconv.FormatInt(*cmp.Or(p.Start, new(int64(0)))+p.rows, 10)})
	case "number":
		return withQuery(p.base, map[string]string{cmp.Or(p.Param, "page"): strconv.FormatInt(*cmp.Or(p.Start, new(int64(1)))+int64(p.done), 10)})
	}
	return p.base
}

// next returns nil after the last page.
func (p *pager) next(current page) (*url.URL, error) {
	if sum := sha256.Sum256(current.records); current.rows > 0 && p.seen[sum] {
		return nil, sdk.Failf(web.Code, "it has the records of an earlier page, so the server ignores the paging; check page.param")
	} else {
		p.seen[sum] = true
	}
	if err := cmp.Or(p.readTotal(current), p.checkOverlap(current)); err != nil {
		return nil, err
	}
	after := *p
	after.done, after.rows = p.done+1, p.rows+current.rows
	address, err := after.following(current)
	switch {
	case err != nil:
		return nil, err
	case address == nil && p.total >= 0 && after.rows != p.total:
		return nil, sdk.Failf(web.Code, "the pages have %d records, but the server counts %d", after.rows, p.total)
	case address == nil && p.total < 0 && p.By != "none":
		if sign := after.signOfMore(current); sign != "" {
			return nil, p.cutShort(sign, current)
		}
	case address != nil && !web.SameOrigin(p.base, address):
		return nil, sdk.Failf(web.Code, "the next page is at %s://%s, where the credentials are not sent", address.Scheme, address.Host)
	case address != nil && after.done >= p.MaxPages:
		return nil, sdk.Failf(web.Code, "there are more pages than page.maxPages, which is %d", p.MaxPages)
	}
	*p = after
	return address, nil
}

// checkOverlap notices counted pages that shifted while they were read, which repeats some records and may skip others.
func (p *pager) checkOverlap(current page) error {
	if p.By != "offset" && p.By != "number" {
		return nil
	}
	var records []json.RawMessage
	_ = json.Unmarshal(current.records, &records) // they are a list, or null
	before := p.previous
	p.previous = make(map[string]bool, len(records))
	for _, record := range records {
		if p.previous[string(record)] = true; !before[string(record)] {
			continue
		}
		// Records with no id may well be alike.
		if id, missing := web.Pick(record, "id"); missing == nil {
			return sdk.Failf(web.Code, "it has the record %s again, so the records moved between requests; ask for a fixed order in query, or set retry", web.Excerpt(string(id)))
		}
	}
	return nil
}

func (p *pager) cutShort(sign string, last page) error {
	fix := `set page to follow the pages, such as { by = "link" }`
	if _, missing := web.Pick(last.document, p.Next); missing != nil {
		fix = missing.Error() + "; correct page.next"
	} else if p.mayMissPageZero() {
		fix = "set page.start = 0 if the pages count from there, or page.start = 1"
	} else if p.By != "" {
		fix = "correct page"
	}
	message := fmt.Sprintf(`the answer %s, so the table would be short; %s, or set page = { by = "none" } to take only the first`, sign, fix)
	return &sdk.Failure{Place: sdk.At("page"), Code: web.Code, Message: message}
}

func (p *pager) readTotal(current page) error {
	if p.Total == "" {
		return nil
	}
	total, missing := web.Pick(current.document, p.Total)
	if missing != nil && p.total >= 0 {
		return nil // some give it only once
	} else if missing != nil {
		return &sdk.Failure{Place: sdk.At("page", "total"), Code: web.Code, Message: missing.Error()}
	}
	count, err := strconv.ParseUint(web.Text(total), 10, 63)
	p.total = int64(count)
	if err != nil {
		return sdk.Failf(web.Code, "the total is %s, which is no count", web.Excerpt(string(total)))
	}
	return nil
}

func (p *pager) following(current page) (*url.URL, error) {
	switch p.By {
	case "link":
		return resolve(current.URL, nextLink(current.Header))
	case "cursor":
		return p.followCursor(current)
	case "id":
		return p.followID(current)
	case "offset", "number":
		// A short page is no sign of the end, since servers cap the size unasked.
		if current.rows > 0 && (p.total < 0 || p.rows < p.total) {
			return p.counted(), nil
		}
	}
	return nil, nil
}

func (p *pager) followCursor(current page) (*url.URL, error) {
	cursor, missing := web.Pick(current.document, p.Next)
	if missing != nil && p.done == 1 && suggest.IsSlipFor(missing.Step, missing.Beside) {
		return nil, &sdk.Failure{Place: sdk.At("page", "next"), Code: web.Code, Message: missing.Error()}
	}
	if missing != nil || slices.Contains([]string{"null", "false", `""`}, string(cursor)) {
		return nil, nil //nolint:nilerr // the last page may have no cursor
	}
	if p.Param == "" {
		return resolve(current.URL, web.Text(cursor))
	}
	return withQuery(p.base, map[string]string{p.Param: web.Text(cursor)}), nil
}

// followID goes on until a page is empty, or says that it is the last.
func (p *pager) followID(current page) (*url.URL, error) {
	var records []json.RawMessage
	if json.Unmarshal(current.records, &records) != nil || len(records) == 0 {
		return nil, nil //nolint:nilerr // the records are a list, or null
	}
	path := cmp.Or(p.ID, "id")
	if first, missing := web.Pick(records[0], path); missing == nil && p.done > 1 && web.Text(first) == p.lastID {
		return nil, sdk.Failf(web.Code, "it has the record %s again; set page.param to the parameter that starts after an id", web.Excerpt(string(first)))
	}
	members := current.envelope()
	if p.rows == p.total || (p.total < 0 && findFlag(members, false) >= 0 && findFlag(members, true) < 0) {
		return nil, nil
	}
	id, missing := web.Pick(records[len(records)-1], path)
	if missing != nil {
		return nil, &sdk.Failure{Place: sdk.At("page"), Code: web.Code, Message: "the last record: " + missing.Error() + "; correct page.id"}
	}
	if p.lastID = web.Text(id); p.lastID == "" || strings.ContainsRune("ntf[{", rune(id[0])) {
		return nil, sdk.Failf(web.Code, "the last record's %q is %s, which is no id; correct page.id", path, web.Excerpt(string(id)))
	}
	return withQuery(p.base, map[string]string{cmp.Or(p.Param, "starting_after"): p.lastID}), nil
}

func resolve(from *url.URL, reference string) (*url.URL, error) {
	if reference == "" {
		return nil, nil
	}
	address, err := web.ParseReference(reference)
	if err != nil {
		return nil, sdk.Failf(web.Code, "the next page's address is malformed")
	}
	return from.ResolveReference(address), nil
}

// The grammar is that of RFC 8288.
var (
	linkPattern  = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^<"])*)`)
	paramPattern = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;,]*))`)
)

func nextLink(header http.Header) string {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		for _, param := range paramPattern.FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
			if param[1] == "rel" && slices.Contains(strings.Fields(param[2]+param[3]), "next") {
				return link[1]
			}
		}
	}
	return ""
}
