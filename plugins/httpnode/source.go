package httpnode

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/plugins/internal/format/jsonrows"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// readTable gives no row until it has the last page.
func (s *settings) readTable(ctx context.Context, op sdk.Op, client *web.Client) error {
	var body []byte
	if s.Body != "" {
		body = []byte(s.Body)
	}
	request, err := s.request(s.URL, body)
	if err != nil {
		return err
	}
	if err := awaitWires(ctx, op); err != nil {
		return err
	}
	if err := s.permit(ctx, op); err != nil {
		return err
	}
	var rows sdk.Collector
	defer rows.Close()
	pages := newPager(s.Page, request.URL)
	for request.URL = pages.counted(); request.URL != nil; {
		page := page{recordsPath: s.Records}
		if page.Response, err = client.Do(ctx, request); err == nil {
			op.Cite(sdk.Citation{Row: pages.rows, Source: fmt.Sprintf("%s %s%s, page %d", request.Method, request.URL.Host, request.URL.Path, pages.done+1), Unit: "record", Number: 1})
			err = s.collect(ctx, &page, &rows)
		}
		if err == nil {
			request.URL, err = pages.next(page)
		}
		if err != nil && s.Page != nil {
			return fmt.Errorf("page %d: %w", pages.done+1, err)
		} else if err != nil {
			return err
		}
		op.Progress(pages.rows, pages.total)
	}
	op.Log().Info("read the whole table", "pages", pages.done, "rows", pages.rows)
	return rows.Emit(ctx, op, sdk.Out)
}

// awaitWires does what weft does for a type that is only ever a source.
func awaitWires(ctx context.Context, op sdk.Op) error {
	var wires []table.Reader
	for _, handle := range op.Info().Handles() {
		wire, err := op.Table(ctx, handle)
		if err != nil {
			return err
		}
		wires = append(wires, wire)
	}
	op.ReleaseTables()
	for _, wire := range wires {
		if err := table.Each(wire, func(*table.Batch) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

type page struct {
	*web.Response
	document, records json.RawMessage
	rows              int64
	recordsPath       string
}

func (s *settings) collect(ctx context.Context, p *page, rows *sdk.Collector) (err error) {
	if err := s.checkPresent(p.Response); err != nil {
		return err
	}
	if p.Garbled != nil {
		return p.Garbled
	}
	if s.Records == "" && s.Page == nil {
		if err := s.checkAccepted([]byte(s.Body), p.Response); err != nil {
			return err
		}
	}
	if p.document, err = web.JSON(p.Body); err != nil {
		return err
	}
	var missing *web.Missing
	switch p.records, missing = web.Pick(p.document, s.Records); {
	case missing != nil:
		return &sdk.Failure{Place: sdk.At("records"), Code: web.Code, Message: missing.Error()}
	case s.reportsError(p):
		return sdk.Failf(web.Code, "the answer has errors: %s", web.Excerpt(string(p.document)))
	case string(p.records) == "null":
		return nil
	case p.records[0] != '[' && s.Page != nil && s.Page.By != "none":
		return sdk.Failf(web.Code, "a page must be a list of records; set records to the path of that list in %s", web.Excerpt(string(p.records)))
	}
	file := jsonrows.File{Source: input.Text("the answer", string(p.records))}
	return file.Read(ctx, nil, func(key string) jsonrows.Column { return jsonrows.Column{Name: key} }, func(row table.Record) error {
		p.rows++
		return rows.Add(row)
	})
}

// checkPresent keeps an answer that is lost or not ready from passing for a table with no rows, or for the last page.
func (s *settings) checkPresent(response *web.Response) error {
	switch {
	case s.effect() != "none" && s.Records == "" && s.Page == nil: // it is made for its effect
	case response.Status == http.StatusAccepted:
		return sdk.Failf(web.Code, "the answer is 202 Accepted, so its records are not ready; set retry to ask again")
	case response.Status != http.StatusNoContent && len(bytes.TrimSpace(response.Body)) == 0:
		return sdk.Failf(web.Code, "the answer is empty; a table with no rows is [], or the status 204")
	}
	return nil
}

// reportsError is for GraphQL and others, which answer 200 with an error beside null or a part of the records.
// Anything but a list may be a count or a text such as "none", so it counts only where there is no record.
func (s *settings) reportsError(p *page) bool {
	holds := func(key, path string) bool {
		found, missing := web.Pick(p.document, path)
		return missing == nil && !blank.Match(found) && !strings.HasPrefix(s.Records+".", key+".")
	}
	return s.Records != "" && (holds("errors", "errors.0") || (blank.Match(p.records) && (holds("errors", "errors") || holds("error", "error"))))
}

var blank = regexp.MustCompile(`^(null|false|0|""|\[\s*\]|\{\s*\})$`)
