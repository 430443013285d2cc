package store

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// notifier tells River that this process has committed a job to SQLite. River's own listener would look twenty times a
// second, at more cost than all else that an idle daemon does. A command's job is found by River's look each second.
type notifier chan struct{}

// notify does nothing on a nil notifier.
func (n notifier) notify() {
	select {
	case n <- struct{}{}:
	default:
	}
}

func (n notifier) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-n:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + river.QueueDefault + `"}`}, nil
	}
}

func (notifier) Close(context.Context) error            { return nil }
func (notifier) Connect(context.Context) error          { return nil }
func (notifier) Listen(context.Context, string) error   { return nil }
func (notifier) Ping(context.Context) error             { return nil }
func (notifier) Schema() string                         { return "" }
func (notifier) SetAfterConnectExec(string)             {}
func (notifier) Unlisten(context.Context, string) error { return nil }

// notifiedDriver listens to a notifier, and stores no notifications.
type notifiedDriver struct {
	riverdriver.Driver[*sql.Tx]
	notifier notifier
}

func (d notifiedDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.notifier
}

func (notifiedDriver) SupportsListenNotify() bool { return false }
