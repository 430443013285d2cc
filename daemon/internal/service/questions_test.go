package service

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/weft/weft/daemon/internal/store"
)

func TestAQuestionThatTakesTooLongIsToldTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := withinQuestionTime(t.Context(), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, store.ErrInvalid) || !strings.Contains(err.Error(), "gives a question 5 minutes") {
			t.Error(err)
		}
	})
}
