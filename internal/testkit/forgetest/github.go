package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) routeGitHub(mux *http.ServeMux) {
	for route, handler := range map[string]http.HandlerFunc{
		"GET pulls/7":                         func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.pull()) },
		"GET pulls":                           s.listPulls,
		"GET issues/7/comments":               s.listComments(false),
		"GET pulls/7/comments":                s.listComments(true),
		"POST issues/7/comments":              s.comment,
		"PATCH issues/comments/{id}":          s.comment,
		"GET pulls/7/reviews":                 s.listReviews,
		"POST pulls/7/reviews":                s.review,
		"PUT pulls/7/reviews/{id}/dismissals": s.dismissReview,
		"GET collaborators/{name}/permission": func(w http.ResponseWriter, r *http.Request) {
			reply(w, http.StatusOK, object{"permission": map[bool]string{true: "write", false: "read"}[r.PathValue("name") == "maintainer"]})
		},
	} {
		mux.Handle(strings.Replace(route, " ", " /api/v3/repos/"+Project+"/", 1), handler)
	}
	mux.HandleFunc("POST /api/graphql", s.graphQL)
}

func gitHubUser(name string) object { return object{"login": name, "id": slices.Index(users(), name)} }

func (s *Server) pull() object {
	head, base, _ := s.commits()
	return object{
		"number": 7, "user": gitHubUser("maintainer"), "title": s.state.Title, "body": "It reads better.", "state": map[bool]string{true: "open", false: "closed"}[s.state.MergedAt == ""],
		"head": object{"sha": head, "ref": "topic", "repo": object{"full_name": s.state.Source}},
		"base": object{"sha": base, "ref": s.state.Base, "repo": object{"full_name": Project}},
	}
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) {
	var pulls []object
	if owner, _, _ := strings.Cut(s.state.Source, "/"); r.FormValue("head") == owner+":topic" && s.state.MergedAt == "" {
		pulls = append(pulls, s.pull())
	}
	s.replyPage(w, r, pulls)
}

func (s *Server) listComments(onLines bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var items []object
		for _, c := range s.state.Comments {
			item := object{"id": c.ID, "node_id": fmt.Sprint("C", c.ID), "user": gitHubUser(c.Author), "body": c.Body}
			if c.ReplyTo != 0 {
				item["in_reply_to_id"] = c.ReplyTo
			}
			if onLines == (c.Place != "" || c.ReplyTo != 0) {
				items = append(items, item)
			}
		}
		s.replyPage(w, r, items)
	}
}

func (s *Server) listReviews(w http.ResponseWriter, r *http.Request) {
	var items []object
	for i, review := range s.state.Reviews {
		items = append(items, object{"id": i + 1, "user": gitHubUser(Self), "state": review.State, "body": review.Body, "commit_id": review.Commit})
	}
	s.replyPage(w, r, items)
}

type draft struct {
	Path, Body, Side string
	Line             int
	StartSide        string `json:"start_side"`
	StartLine        int    `json:"start_line"`
}

// anchored reports whether a comment's lines are in one hunk, in order.
func (s *Server) anchored(d draft) bool {
	lines := s.diffLines(d.Path)
	find := func(side string, number int) int {
		return slices.IndexFunc(lines, func(l diffLine) bool {
			return number > 0 && (side == "LEFT" && l.before == number || side == "RIGHT" && l.after == number)
		})
	}
	first, last := find(d.StartSide, d.StartLine), find(d.Side, d.Line)
	return last >= 0 && (d.StartLine == 0 || first >= 0 && first < last && lines[first].hunk == lines[last].hunk)
}

func (s *Server) review(w http.ResponseWriter, r *http.Request) {
	sent, ok := decode[struct {
		Body, Event string
		Commit      string `json:"commit_id"`
		Comments    []draft
	}](w, r)
	if !ok {
		return
	}
	state := map[string]string{"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}[sent.Event]
	if state == "" || !fits(sent.Body) || slices.ContainsFunc(sent.Comments, func(d draft) bool { return !fits(d.Body) || !s.anchored(d) }) {
		refuse(w, http.StatusUnprocessableEntity, "Line could not be resolved")
		return
	}
	for _, d := range sent.Comments {
		s.state.Say(Comment{Author: Self, Body: d.Body, Place: fmt.Sprintf("%s:%s%d-%d", d.Path, d.Side[:1], cmp.Or(d.StartLine, d.Line), d.Line)})
	}
	s.state.Writes++
	s.state.Reviews = append(s.state.Reviews, Review{state, sent.Body, sent.Commit})
	reply(w, http.StatusOK, object{"id": len(s.state.Reviews)})
}

func (s *Server) dismissReview(w http.ResponseWriter, r *http.Request) {
	if _, ok := decode[struct{ Message string }](w, r); ok {
		id, _ := strconv.Atoi(r.PathValue("id"))
		s.state.Writes++
		s.state.Reviews[id-1].State = "DISMISSED"
		reply(w, http.StatusOK, object{"id": id})
	}
}

func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	sent, ok := decode[struct {
		Query     string
		Variables struct {
			Owner, Repo, After, Thread string
			Number                     int
		}
	}](w, r)
	switch {
	case !ok:
	case strings.Contains(sent.Query, "viewer"):
		reply(w, http.StatusOK, object{"data": object{"viewer": object{"login": Self}}})
	case strings.Contains(sent.Query, "reviewThreads"):
		var threads []object
		for _, c := range s.state.Comments {
			if c.Place != "" {
				threads = append(threads, object{"id": fmt.Sprint("T", c.ID), "isResolved": c.Resolved, "comments": object{"nodes": []object{{"id": fmt.Sprint("C", c.ID)}}}})
			}
		}
		from, _ := strconv.Atoi(sent.Variables.After)
		to := min(len(threads), from+100)
		page := object{"nodes": threads[from:to], "pageInfo": object{"hasNextPage": to < len(threads), "endCursor": strconv.Itoa(to)}}
		reply(w, http.StatusOK, object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": page}}}})
	case s.state.ReadOnly: // GraphQL fails with a 200
		reply(w, http.StatusOK, object{"errors": []object{{"message": "Resource not accessible by integration"}}})
	default:
		s.resolve(w, sent.Variables.Thread)
	}
}

func (s *Server) resolve(w http.ResponseWriter, thread string) {
	id, _ := strconv.Atoi(strings.TrimPrefix(thread, "T"))
	s.state.Writes++
	s.state.Comments[id-1].Resolved = true
	reply(w, http.StatusOK, object{})
}
