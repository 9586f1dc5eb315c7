package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (s *Server) routeGitLab(mux *http.ServeMux) {
	const project = " /api/v4/projects/team%2Fshop"
	give := func(body func() object) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, body()) }
	}
	for route, handler := range map[string]http.HandlerFunc{
		"GET ":                    s.listMerges,
		"GET /7":                  give(s.merge),
		"GET /7/discussions":      s.listDiscussions,
		"POST /7/discussions":     s.discuss,
		"PUT /7/discussions/{id}": func(w http.ResponseWriter, r *http.Request) { s.resolve(w, r.PathValue("id")) },
		"POST /7/notes":           s.comment,
		"PUT /7/notes/{id}":       s.comment,
		"GET /7/approvals":        give(func() object { return object{"user_has_approved": len(s.state.Reviews) > 0} }),
		"POST /7/approve":         give(func() object { s.state.Reviews = append(s.state.Reviews, Review{State: "APPROVED"}); return nil }),
		"POST /7/unapprove":       give(func() object { s.state.Reviews = nil; return nil }),
	} {
		mux.Handle(strings.Replace(route, " ", project+"/merge_requests", 1), handler)
	}
	mux.Handle("GET"+project, give(func() object { return object{"id": 1} }))
	mux.Handle("GET"+project+"/members/all/2", give(func() object { return object{"access_level": 30} })) // the visitor is no member
	mux.Handle("GET /api/v4/user", give(func() object { return gitLabUser(Self) }))
}

func gitLabUser(name string) object {
	return object{"username": name, "id": slices.Index(users(), name)}
}

func (s *Server) merge() object {
	head, base, fork := s.commits()
	return object{
		"id": 70, "iid": 7, "title": s.state.Title, "description": "It reads better.", "state": map[bool]string{true: "opened", false: "merged"}[s.state.MergedAt == ""],
		"sha": head, "target_branch": s.state.Base, "source_project_id": map[bool]int{true: 1, false: 2}[s.state.Source == Project],
		"diff_refs": object{"base_sha": fork, "start_sha": base, "head_sha": head},
	}
}

func (s *Server) listMerges(w http.ResponseWriter, r *http.Request) {
	var merges []object
	if r.FormValue("source_branch") == "topic" && s.state.MergedAt == "" {
		merges = append(merges, s.merge())
	}
	s.replyPage(w, r, merges)
}

func (s *Server) listDiscussions(w http.ResponseWriter, r *http.Request) {
	notes := map[int][]object{}
	for _, c := range s.state.Comments {
		note := object{"id": c.ID, "author": gitLabUser(c.Author), "body": c.Body, "resolved": c.Resolved}
		if c.Place != "" {
			note["position"] = object{"position_type": "text"}
		}
		first := cmp.Or(c.ReplyTo, c.ID)
		notes[first] = append(notes[first], note)
	}
	var items []object
	for _, c := range s.state.Comments {
		if c.ReplyTo == 0 {
			items = append(items, object{"id": fmt.Sprint("T", c.ID), "notes": notes[c.ID]})
		}
	}
	s.replyPage(w, r, items)
}

// discuss wants both numbers of an unchanged line, and just the one of an added or a removed line.
func (s *Server) discuss(w http.ResponseWriter, r *http.Request) {
	sent, ok := decode[struct {
		Body     string
		Position struct {
			Type    string `json:"position_type"`
			Base    string `json:"base_sha"`
			Start   string `json:"start_sha"`
			Head    string `json:"head_sha"`
			OldPath string `json:"old_path"`
			NewPath string `json:"new_path"`
			OldLine int    `json:"old_line"`
			NewLine int    `json:"new_line"`
		}
	}](w, r)
	if !ok {
		return
	}
	p := sent.Position
	head, base, fork := s.commits()
	if p.Type != "text" || p.Head != head || p.Start != base || p.Base != fork || p.OldPath == "" ||
		!slices.ContainsFunc(s.diffLines(p.NewPath), func(l diffLine) bool { return l.before == p.OldLine && l.after == p.NewLine }) {
		refuse(w, http.StatusBadRequest, `400 Bad request - Note {:line_code=>["must be a valid line code"]}`)
		return
	}
	s.state.Writes++
	said := s.state.Say(Comment{Author: Self, Body: sent.Body, Place: fmt.Sprintf("%s:%d/%d", p.NewPath, p.OldLine, p.NewLine)})
	reply(w, http.StatusCreated, object{"id": fmt.Sprint("T", said.ID)})
}
