package review

import (
	"context"
	"errors"

	"inquest/internal/finding"
	"inquest/internal/forge"
	"inquest/internal/forge/publish"
	"inquest/internal/source/target"
)

// ErrNoRequest means that a result has nowhere to be posted.
var ErrNoRequest = errors.New("this is not a review of a pull request; run `inquest review NUMBER`, or give its URL")

// Postable says why a result could not be posted, so that nothing is spent on it.
func (r *Review) Postable(ctx context.Context, result *finding.Result) error {
	return r.withRequest(ctx, result, func(to publish.Destination) error { return to.Accepts(result) })
}

// Post publishes a result to its pull request.
func (r *Review) Post(ctx context.Context, result *finding.Result) (receipt publish.Receipt, err error) {
	err = r.withRequest(ctx, result, func(to publish.Destination) (err error) {
		receipt, err = to.Post(ctx, result, r.Request.Post)
		return err
	})
	return receipt, err
}

// withRequest calls do with the request as the forge has it. A local or resumed review has not fetched that yet.
func (r *Review) withRequest(ctx context.Context, result *finding.Result, do func(publish.Destination) error) (err error) {
	if result.Target.Request == "" {
		return ErrNoRequest
	}
	if r.pull == nil || r.pull.base != "" || len(r.Change.Paths) > 0 {
		if r, err = Open(ctx, r.world, Request{Target: target.Spec{Revision: result.Target.Request}}); err != nil {
			return err
		}
		defer r.Close()
	}
	if r.pull.token == "" {
		return errors.New("posting needs a token; " + r.pull.project.Advice())
	}
	return r.masked(do(r.destination()))
}

// withdrawApproval is for a request that cannot be reviewed, so that an earlier head's approval does not cover it.
func (r *Review) withdrawApproval(ctx context.Context) error {
	if !r.Request.Post.Approve || r.pull == nil || r.pull.Head == "" || r.pull.token == "" {
		return nil
	}
	return r.pull.client.Vote(ctx, r.pull.Request, forge.Block, false)
}
