package github

import (
	"context"
	"errors"
	"net/http"

	api "github.com/google/go-github/v93/github"

	"inquest/internal/forge"
)

// Only GraphQL knows threads, and names the account of a workflow's or an app's token.
const (
	selfQuery    = `query { viewer { login } }`
	threadsQuery = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id isResolved comments(first: 1) { nodes { id } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`
	resolveMutation = `mutation($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { thread { id } } }`
)

type variables struct {
	Owner  string `json:"owner,omitempty"`
	Repo   string `json:"repo,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	Thread string `json:"thread,omitempty"`
}

func query[T any](ctx context.Context, c *client, document string, with variables) (T, error) {
	var reply struct {
		Data   T
		Errors []struct{ Message string }
	}
	request, err := c.api.NewRequest(ctx, http.MethodPost, c.graphQL, struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{document, with})
	if err == nil {
		_, err = c.api.Do(request, &reply)
	}
	if err == nil && len(reply.Errors) > 0 {
		err = errors.New(reply.Errors[0].Message)
	}
	return reply.Data, err
}

// account is the login that a token acts under. An app's ends in [bot], which no person's can.
type account string

func (a account) is(user *api.User) bool { return a != "" && user.GetLogin() == string(a) }

func (a account) reads(id int64, author *api.User, body string) forge.Comment {
	return forge.Comment{ID: id, Author: forge.User{ID: author.GetID(), Name: author.GetLogin()}, Mine: a.is(author), Body: body}
}

func (c *client) self(ctx context.Context) (account, error) {
	data, err := query[struct{ Viewer struct{ Login account } }](ctx, c, selfQuery, variables{})
	return data.Viewer.Login, err
}

func (c *client) Conversation(ctx context.Context, number int) (all forge.Conversation, err error) {
	self, err := c.self(ctx)
	if err != nil {
		return all, err
	}
	paging := api.ListOptions{PerPage: pageSize}
	for comment, err := range c.api.Issues.ListCommentsIter(ctx, c.owner, c.repo, number, &api.IssueListCommentsOptions{ListOptions: paging}) {
		if err != nil {
			return all, err
		}
		all.Comments = append(all.Comments, self.reads(comment.GetID(), comment.GetUser(), comment.GetBody()))
	}
	threads, err := c.threads(ctx, number)
	if err != nil {
		return all, err
	}
	replies := map[int64][]forge.Comment{}
	for comment, err := range c.api.PullRequests.ListCommentsIter(ctx, c.owner, c.repo, number, &api.PullRequestListCommentsOptions{ListOptions: paging}) {
		if err != nil {
			return all, err
		}
		said := self.reads(comment.GetID(), comment.GetUser(), comment.GetBody())
		if first := comment.GetInReplyTo(); first != 0 {
			replies[first] = append(replies[first], said)
			continue
		}
		thread := threads[comment.GetNodeID()]
		thread.Comment = said
		all.Threads = append(all.Threads, thread)
	}
	for i := range all.Threads {
		all.Threads[i].Replies = replies[all.Threads[i].Comment.ID]
	}
	return all, nil
}

type threadsPage struct {
	Nodes []struct {
		ID         string
		IsResolved bool
		Comments   struct{ Nodes []struct{ ID string } }
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// threads gives the ID and state of each thread, by the node of its first comment.
func (c *client) threads(ctx context.Context, number int) (map[string]forge.Thread, error) {
	threads, with := map[string]forge.Thread{}, variables{Owner: c.owner, Repo: c.repo, Number: number}
	for {
		data, err := query[struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threadsPage }
			}
		}](ctx, c, threadsQuery, with)
		page := data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				threads[first.ID] = forge.Thread{ID: thread.ID, Resolved: thread.IsResolved}
			}
		}
		if with.After = page.PageInfo.EndCursor; err != nil || !page.PageInfo.HasNextPage {
			return threads, err
		}
	}
}

func (c *client) Resolve(ctx context.Context, _ int, thread string) error {
	_, err := query[struct{}](ctx, c, resolveMutation, variables{Thread: thread})
	return err
}
