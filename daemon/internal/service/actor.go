package service

import (
	"context"
	"encoding/json"
	"fmt"
	"os/user"
	"slices"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/store"
)

// Actor is who asks for an action.
type Actor struct {
	Name   string        `json:"name"`
	Grants access.Grants `json:"grants" nullable:"false"`
	// Trusted is true of one who can read the daemon's files anyway, and whose parameters may therefore name any.
	Trusted bool `json:"-"`
}

// Sender is whoever knows a webhook's secret.
var Sender = Actor{Name: "webhook"}

// CommandLine returns the user who runs this process. Whoever can open the store may do everything.
func CommandLine() Actor {
	name := "command line"
	if current, err := user.Current(); err == nil {
		name = current.Username + " (command line)"
	}
	return Actor{Name: name, Grants: access.All, Trusted: true}
}

// Actor returns who the service acts for.
func (s Service) Actor() Actor { return s.actor }

// Require refuses an actor who lacks a role for a workflow, or for every workflow if the name is "".
func (s Service) Require(role access.Role, name string) error {
	if s.actor.Grants.Allow(role, name) {
		return nil
	}
	where := "every folder"
	if name != "" {
		where = fmt.Sprintf("workflow %q", name)
	}
	return fmt.Errorf("%w: it takes the role %s for %s, and %s has %s", ErrForbidden, role, where, s.actor.Name, s.actor.Grants)
}

// RequireForRun is [Service.Require] for a run's workflow.
func (s Service) RequireForRun(ctx context.Context, role access.Role, idOrName string) error {
	if s.actor.Grants.Allow(role, "") {
		return nil
	} else if !s.actor.Grants.AllowSomewhere(role) {
		return s.Require(role, "")
	}
	run, err := s.FindRun(ctx, idOrName)
	if err != nil {
		return err
	}
	return s.Require(role, run.Workflow)
}

// shown leaves a viewer a run's statuses, codes and counts. Its parameters and messages may quote rows.
func (s Service) shown(run store.Run) store.Run {
	if s.actor.Grants.Allow(access.Analyst, run.Workflow) {
		return run
	}
	var nodes engine.NodeReports
	_ = json.Unmarshal(run.Nodes, &nodes) // it may have none yet
	for _, node := range nodes {
		if node.Error != nil {
			node.Error.Message = ""
		}
		if node.Exceptions != nil {
			node.Exceptions.First = []engine.Sample{}
		}
	}
	if run.Message, run.Params, run.Nodes = "", nil, nil; nodes != nil {
		run.Nodes, _ = json.Marshal(nodes) // texts and numbers always encode
	}
	return run
}

func (s Service) shownWorkflows(all []store.Summary) []store.Summary {
	all = slices.DeleteFunc(all, func(w store.Summary) bool { return !s.actor.Grants.Allow(access.Viewer, w.Name) })
	for _, w := range all {
		for _, run := range []*store.Run{w.LastRun, w.Running, w.Outcome} {
			if run != nil {
				*run = s.shown(*run)
			}
		}
	}
	return all
}
