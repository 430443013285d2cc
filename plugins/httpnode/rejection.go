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
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// These match the folded keys, and the values, by which a server that answers 2xx says how the rows fared.
var (
	errorsKey = regexp.MustCompile(`^((has|num|total|user|insert|validation|partialfailure)?(errors?|failures?|failed|rejected)` +
		`(records?|rows?|items?|entry|entries|put|messages?)?(count)?|unprocessed(items|records))$`)
	successKey   = regexp.MustCompile(`^(ok|(is)?success(ful)?|succeeded)$`)
	statusKey    = regexp.MustCompile(`^(status|statuscode|httpstatus)$`)
	failedStatus = regexp.MustCompile(`(?i)^(error|fail|failed|failure|rejected|[45]\d\d)$`)
	goodStatus   = regexp.MustCompile(`(?i)^(ok|success|succeeded|created|updated|accepted|2\d\d)$`)
	noErrorText  = regexp.MustCompile(`(?i)^(|0|false|null|none|no errors?|ok|success)$`)
)

// reportDepth is how many objects deep a report is looked for. Deeper ones are the data of a record.
// A batch needs three for Elasticsearch's items.N.index.error.
var reportDepth = map[string]int{"table": 1, "row": 2, "batch": 3}

// checkAccepted fails if the answer to a request with an effect reports that the server did not do all of it.
func (s *settings) checkAccepted(sent []byte, response *web.Response) error {
	if s.effect() == "none" || s.ReportedErrors == "ignore" {
		return nil
	}
	sign := s.signOfRejection(sent, response)
	if sign == "" {
		return nil
	}
	failure := sdk.Failf(web.Code, `the answer is %d %s and %s, so the server may have taken only a part, or nothing (if that is no failure, set reportedErrors = "ignore")`,
		response.Status, http.StatusText(response.Status), sign)
	failure.Fields = table.Record{{Name: "status", Value: table.IntValue(int64(response.Status))}}
	return failure
}

func (s *settings) signOfRejection(sent []byte, response *web.Response) string {
	var signs []report
	itemsSucceeded := false
	answer := parse(response.Body)
	if _, isList := answer.([]any); isList && s.Per == "table" {
		return "" // these are the table's records
	}
	walk(answer, "", reportDepth[s.Per], func(r report) {
		// A record that comes back with its id has a status of its own, as a payment does.
		ownStatus := s.Per != "batch" && r.besideID && statusKey.MatchString(r.key)
		if r.isFailure() && !ownStatus {
			signs = append(signs, r)
		}
		itemsSucceeded = itemsSucceeded || (r.isSuccess() && strings.Contains(r.path, "."))
	})
	if len(signs) > 0 {
		// Servers echo the rows, which may have such columns themselves.
		echoes := map[string]bool{}
		walk(parse(sent), "", reportDepth["batch"], func(r report) { echoes[r.key+"="+r.json()] = true })
		signs = slices.DeleteFunc(signs, func(r report) bool { return echoes[r.key+"="+r.json()] })
	}
	switch {
	case slices.ContainsFunc(signs, s.readsAsColumn): // the workflow decides what follows
	case len(signs) > 0:
		// The longest is the likeliest to give the reason.
		fullest := slices.MaxFunc(signs, func(a, b report) int { return len(a.json()) - len(b.json()) })
		return fmt.Sprintf("has %s = %s", fullest.path, web.Excerpt(fullest.json()))
	case response.Status == http.StatusMultiStatus && !itemsSucceeded:
		return "does not say that each row succeeded: " + web.Excerpt(string(response.Body))
	}
	return ""
}

func (s *settings) readsAsColumn(r report) bool {
	return s.Columns != nil && slices.ContainsFunc(s.columns(), func(c web.Column) bool { return strings.HasPrefix(c.Path+".", r.path+".") })
}

// report is a member of an answer, which may say how a request fared.
type report struct {
	path, key string // the key is folded
	value     any
	besideID  bool
}

// parse gives nil for anything but JSON.
func parse(body []byte) (document any) {
	_ = json.Unmarshal(body, &document)
	return document
}

func walk(document any, prefix string, depth int, visit func(report)) {
	if depth == 0 {
		return
	}
	switch document := document.(type) {
	case []any:
		for i, item := range document {
			if _, isObject := item.(map[string]any); isObject {
				walk(item, prefix+strconv.Itoa(i)+".", depth, visit)
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(document)) {
			visit(report{prefix + key, fold(key), document[key], document["id"] != nil})
			walk(document[key], prefix+key+".", depth-1, visit)
		}
	}
}

func (r report) json() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // or the run would not know a secret in it
	_ = encoder.Encode(r.value)  // it came from JSON
	return strings.TrimSpace(text.String())
}

func (r report) isFailure() bool {
	return (errorsKey.MatchString(r.key) && holdsError(r.value)) ||
		(successKey.MatchString(r.key) && fmt.Sprint(r.value) == "false") ||
		(statusKey.MatchString(r.key) && failedStatus.MatchString(fmt.Sprint(r.value)))
}

func (r report) isSuccess() bool {
	return (successKey.MatchString(r.key) && r.value == true) || (statusKey.MatchString(r.key) && goodStatus.MatchString(fmt.Sprint(r.value)))
}

func holdsError(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case []any:
		// A number in a list is the position of a row, so 0 counts too.
		return slices.ContainsFunc(value, func(item any) bool { return item == 0.0 || holdsError(item) })
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsError)
	}
	return !noErrorText.MatchString(fmt.Sprint(value))
}
