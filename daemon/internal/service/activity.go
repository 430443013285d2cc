package service

import (
	"context"

	"github.com/weft/weft/daemon/internal/store"
)

// record notes an action unless it failed, and returns its error. One that has been done is never reported as failed.
func (s Service) record(ctx context.Context, failure error, entry store.Activity) error {
	if failure != nil {
		return failure
	}
	entry.Actor = s.actor.Name
	if err := s.store.Record(context.WithoutCancel(ctx), entry); err != nil {
		s.log.Error("cannot record an action: "+err.Error(), "action", entry.Action, "workflow", entry.Workflow, "by", entry.Actor)
	}
	return nil
}

// Activity returns who did what, the latest first. What is about no workflow is only for those who may see every folder.
func (s Service) Activity(ctx context.Context, filter store.ActivityFilter) ([]store.Activity, error) {
	filter.Folders = s.actor.Grants.Folders()
	return s.store.Activity(ctx, filter)
}
