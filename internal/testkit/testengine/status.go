package testengine

// This file asks Spark's REST interface what the cluster has done.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

// Addresses says where a cluster listens.
type Addresses struct {
	URL string // of the Connect server, without the token
	UI  string // of Spark's web pages and REST interface
}

// Token returns the cluster's token, for a client that does not find it by itself.
func (a Addresses) Token() string {
	token, _ := localspark.Token(strings.TrimPrefix(a.URL, "sc://"))
	return token
}

// Executor is one process that runs tasks.
type Executor struct {
	ID                string
	TotalShuffleWrite int64 // in bytes, since it started
}

// Executors lists those that are alive. Spark's counts lag its work by a moment.
func (a Addresses) Executors(ctx context.Context) (executors []Executor, err error) {
	var all []Executor
	err = a.ask(ctx, "executors", &all)
	for _, e := range all {
		if e.ID != "driver" {
			executors = append(executors, e)
		}
	}
	return executors, err
}

// Jobs returns the number of jobs that have started.
func (a Addresses) Jobs(ctx context.Context) (n int, err error) {
	var jobs []struct{ JobID int }
	err = a.ask(ctx, "jobs", &jobs)
	for _, job := range jobs {
		n = max(n, job.JobID+1)
	}
	return n, err
}

// ExecutorsOf names the executors that have finished a task for a user, as the URL's user_id names one.
func (a Addresses) ExecutorsOf(ctx context.Context, user string) (map[string]bool, error) {
	var jobs []struct {
		JobTags  []string
		StageIDs []int
	}
	var stages []struct {
		StageID         int
		ExecutorSummary map[string]struct{ SucceededTasks int }
	}
	if err := errors.Join(a.ask(ctx, "jobs", &jobs), a.ask(ctx, "stages?details=true", &stages)); err != nil {
		return nil, err
	}
	theirs, executors := map[int]bool{}, map[string]bool{}
	for _, job := range jobs {
		for _, stage := range job.StageIDs {
			theirs[stage] = strings.Contains(strings.Join(job.JobTags, " "), "_User_"+user+"_Session_")
		}
	}
	for _, stage := range stages {
		for id, summary := range stage.ExecutorSummary {
			if theirs[stage.StageID] && summary.SucceededTasks > 0 {
				executors[id] = true
			}
		}
	}
	return executors, nil
}

func (a Addresses) ask(ctx context.Context, resource string, answer any) error {
	var applications []struct{ ID string }
	if err := a.get(ctx, "", &applications); err != nil {
		return err
	}
	if len(applications) != 1 {
		return fmt.Errorf("%s shows %d applications", a.UI, len(applications))
	}
	return a.get(ctx, "/"+applications[0].ID+"/"+resource, answer)
}

func (a Addresses) get(ctx context.Context, path string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.UI+"/api/v1/applications"+path, nil)
	if err != nil {
		return err
	}
	request.SetBasicAuth("", a.Token())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	return json.NewDecoder(response.Body).Decode(answer)
}
