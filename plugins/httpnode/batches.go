package httpnode

import (
	"context"
	"fmt"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (s *settings) sendBatches(ctx context.Context, op sdk.Op, client *web.Client, rows table.Reader) error {
	request, err := s.request(s.URL, nil)
	if err != nil {
		return err
	}
	if err := s.permit(ctx, op); err != nil {
		return err
	}
	var list []byte
	var sent, gathered int64
	send := func() error {
		request.Body = fmt.Appendf(nil, "[%s]", list[1:])
		if s.Wrap != "" {
			request.Body = fmt.Appendf(nil, "{%s:%s}", table.TextValue(s.Wrap).AppendJSON(nil), request.Body)
		}
		response, err := client.Do(ctx, request)
		if err == nil {
			err = s.checkAccepted(request.Body, response)
		}
		if err != nil {
			return fmt.Errorf("rows %d to %d: %w; the server had accepted the %d before them", sent+1, sent+gathered, err, sent)
		}
		list, sent, gathered = list[:0], sent+gathered, 0
		return nil
	}
	err = table.Each(rows, func(batch *table.Batch) error {
		for row := range batch.Len() {
			list, gathered = web.AppendRow(append(list, ','), batch, row), gathered+1
			if gathered == int64(s.BatchRows) {
				if err := send(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && gathered > 0 {
		err = send()
	}
	if err != nil {
		return err
	}
	return sdk.WriteReceipt(op, sent, request.URL.Host+request.URL.Path)
}
