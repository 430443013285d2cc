package httpnode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// rowsAtOnce bounds the answers that are held before they are handed on.
const rowsAtOnce = 256

func (s *settings) columns() (columns []web.Column) {
	for _, c := range s.Columns {
		columns = append(columns, web.Column{Name: c.Name, Path: cmp.Or(c.Path, c.Name), Type: c.Type, Optional: c.Optional})
	}
	if columns == nil {
		return []web.Column{{Name: "response", Type: "json"}}
	}
	return columns
}

func (s *settings) askPerRow(ctx context.Context, op sdk.Op, client *web.Client, rows table.Reader) error {
	address, err := newPattern(s.URL, rows.Schema())
	if err != nil {
		return err
	}
	added, _ := web.Schema(s.columns())
	out, err := op.Output(sdk.Out, web.WithAnswers(table.Concat(rows.Schema()), added, nil).Schema())
	if err != nil {
		return err
	}
	if err := s.permit(ctx, op); err != nil {
		return err
	}
	var answered atomic.Int64
	done := 0
	err = table.Each(rows, func(whole *table.Batch) error {
		for start := 0; start < whole.Len(); start += rowsAtOnce {
			batch := whole.Slice(start, min(start+rowsAtOnce, whole.Len()))
			cells := make([][]table.Value, batch.Len())
			if err := web.Concurrently(ctx, batch.Len(), s.Concurrency, func(row int) error {
				response, err := s.ask(ctx, client, address, batch, row)
				if response != nil {
					answered.Add(1)
					cells[row], err = s.read(response, added)
				}
				if err != nil {
					return fmt.Errorf("row %d: %w", done+row+1, err)
				}
				return nil
			}); err != nil {
				return err
			}
			done += batch.Len()
			if err := out.Write(web.WithAnswers(batch, added, cells)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && s.effect() != "none" {
		return fmt.Errorf("%w; the server had accepted %d rows", err, answered.Load())
	}
	return err
}

// ask returns neither a response nor an error for a row that is not found, and need not be.
func (s *settings) ask(ctx context.Context, client *web.Client, address pattern, batch *table.Batch, row int) (*web.Response, error) {
	filled, err := address.fill(batch, row)
	if err != nil {
		return nil, err
	}
	var body []byte
	if method := s.method(); method != http.MethodGet && method != http.MethodDelete {
		body = web.AppendRow(nil, batch, row)
	}
	request, err := s.request(filled, body)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(ctx, request)
	if s.NotFound == "null" && web.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	if err == nil {
		err = s.checkAccepted(body, response)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (s *settings) read(response *web.Response, added table.Schema) ([]table.Value, error) {
	if response.Status == http.StatusPartialContent && !s.asksForRange() {
		return nil, sdk.Failf(web.Code, "the answer is 206 Partial Content, so the row would get only a part of it; ask for less, or say which part with a Range header")
	}
	if response.Status == http.StatusAccepted && s.effect() == "none" {
		return nil, sdk.Failf(web.Code, "the answer is 202 Accepted, so it is not ready; set retry to ask again")
	}
	if response.Garbled != nil {
		return nil, response.Garbled
	}
	answer, err := web.JSON(response.Body)
	if err != nil && s.Columns == nil && s.effect() != "none" { // such a request is often answered with a bare "ok"
		answer, err = table.TextValue(strings.ToValidUTF8(strings.TrimSpace(string(response.Body)), "\uFFFD")).AppendJSON(nil), nil
	}
	if err != nil {
		return nil, err
	}
	cells, err := web.Cells(answer, s.columns(), added)
	if err != nil {
		return nil, sdk.Failf(web.Code, "%v", err)
	}
	return cells, s.checkListsWhole(response, answer)
}

// checkListsWhole keeps the first page of a list from passing for all of it in a row's cell.
func (s *settings) checkListsWhole(response *web.Response, answer json.RawMessage) error {
	if s.Page != nil || s.asksForRange() {
		return nil
	}
	for _, c := range s.columns() {
		var items []json.RawMessage
		if list, missing := web.Pick(answer, c.Path); missing != nil || list[0] != '[' || json.Unmarshal(list, &items) != nil {
			continue
		}
		first := pager{done: 1, rows: int64(len(items))}
		if sign := first.signOfMore(page{Response: response, document: answer, recordsPath: c.Path}); sign != "" {
			return sdk.Failf(web.Code, `the answer %s, so column %q would be short; ask for a larger page, or set page = { by = "none" } to take only the first`, sign, c.Name)
		}
	}
	return nil
}

func (s *settings) asksForRange() bool {
	for name := range s.Headers {
		if strings.EqualFold(name, "Range") {
			return true
		}
	}
	return false
}
