package inorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"testing"
)

// counting works on the numbers below 1000, and fails from one of them on.
type counting struct {
	next, handed *int
	failFrom, n  int
}

func (c *counting) Take() error {
	if c.n = *c.next; c.n == 1000 {
		return io.EOF
	}
	*c.next++
	return nil
}

func (c *counting) Work() error {
	for range c.n * 7 % 5 {
		runtime.Gosched()
	}
	if c.n >= c.failFrom {
		return fmt.Errorf("piece %d: %w", c.n, io.EOF)
	}
	return nil
}

func (c *counting) Hand() error {
	if *c.handed++; *c.handed != c.n+1 {
		return fmt.Errorf("piece %d came out of turn", c.n)
	}
	return nil
}

func TestPiecesAreHandedInOrderUpToTheFirstError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(maxWorkers))
	for failFrom, want := range map[int]string{0: "piece 0: EOF", 500: "piece 500: EOF", 1000: "<nil>"} {
		var next, handed int
		err := Run(t.Context(), func() Worker { return &counting{next: &next, handed: &handed, failFrom: failFrom} })
		if fmt.Sprint(err) != want || handed != failFrom {
			t.Errorf("got %v after %d pieces, want %s", err, handed, want)
		}
	}
}

func TestCancellingIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Run(ctx, func() Worker { return &counting{} }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}
