// Package forgetest is a GitHub and a GitLab on loopback, in front of a real git repository.
// It pages, limits rates and refuses anchors as the real ones are documented to.
package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// The one project, which has one request: number 7, from the branch topic.
const (
	Project = "team/shop"
	Token   = "loopback-forge-credential" // in no vendor's format, so that only knowing it can mask it
	Self    = "inquest[bot]"              // whose token it is
	maxBody = 65_536
)

// users are the accounts, by ID. Only the maintainer may push.
func users() []string { return []string{"", Self, "maintainer", "visitor"} }

// Comment is something said on the request.
type Comment struct {
	ID       int    `json:"id"`
	Author   string `json:"author"`
	Body     string `json:"body"`
	Place    string `json:"place,omitempty"` // such as a.py:3-4, if it starts a thread
	ReplyTo  int    `json:"reply_to,omitempty"`
	Resolved bool   `json:"resolved"`
}

// Review is a review on GitHub, or an approval on GitLab.
type Review struct {
	State  string `json:"state"`
	Body   string `json:"body"`
	Commit string `json:"commit"`
}

// State is what a test may read and set, through Server.Edit.
type State struct {
	Title    string    `json:"title"`
	Base     string    `json:"base"`      // the branch
	MergedAt string    `json:"merged_at"` // the base's commit before the merge, once there was one
	Head     string    `json:"head"`      // if set, the API names it whatever the ref says
	Source   string    `json:"source"`    // the project that has the branch
	Public   bool      `json:"public"`
	ReadOnly bool      `json:"read_only"`
	Comments []Comment `json:"comments"`
	Reviews  []Review  `json:"reviews"`

	Faults      []Fault  `json:"faults"`
	Calls       []string `json:"calls"`       // each as "METHOD path"
	Writes      int      `json:"writes"`      // that changed something
	Credentials int      `json:"credentials"` // how many calls came with any
}

// Fault spoils one call.
type Fault struct {
	Call string // a part of "METHOD path"
	How  string // a status; limit; hang; lost, for a call that works but gets a 502; pass; or "move COMMIT"
}

// Server is the forge.
type Server struct {
	*httptest.Server
	Repository string // the bare repository

	env   []string
	mu    sync.Mutex
	state State
}

// Start serves root/team/shop.git, which the caller makes. Git runs in the given environment.
func Start(root string, env []string) (*Server, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	s := &Server{Repository: filepath.Join(root, Project+".git"), env: env, state: State{Title: "Tidy up", Base: "main", Source: Project}}
	mux := http.NewServeMux()
	mux.Handle("/"+Project+".git/", &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Env: append(slices.Clone(env), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
	})
	s.routeGitHub(mux)
	s.routeGitLab(mux)
	s.Server = httptest.NewServer(s.guard(mux))
	return s, nil
}

// Edit runs do while no call is being served.
func (s *Server) Edit(do func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do(&s.state)
}

// Say adds a comment and gives it its ID.
func (s *State) Say(c Comment) Comment {
	c.ID = len(s.Comments) + 1
	s.Comments = append(s.Comments, c)
	return c
}

// guard records each call, checks its token and applies the faults.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		call, fault := r.Method+" "+r.URL.Path, ""
		s.state.Calls = append(s.state.Calls, call)
		_, password, _ := r.BasicAuth()
		token := cmp.Or(password, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("Private-Token"))
		if token != "" {
			s.state.Credentials++
		}
		if i := slices.IndexFunc(s.state.Faults, func(f Fault) bool { return strings.Contains(call, f.Call) }); i >= 0 {
			fault = s.state.Faults[i].How
			s.state.Faults = slices.Delete(s.state.Faults, i, i+1)
		}
		if commit, ok := strings.CutPrefix(fault, "move "); ok {
			s.state.Head = commit
		}
		writes := r.Method != http.MethodGet && !strings.HasSuffix(call, "graphql") && !strings.HasSuffix(call, "git-upload-pack")
		switch status, _ := strconv.Atoi(fault); {
		case token != Token && (token != "" || writes || !s.state.Public):
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case writes && s.state.ReadOnly:
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		case status != 0:
			refuse(w, status, "Refused for "+token)
		case fault == "limit":
			w.Header().Set("Retry-After", "0")
			refuse(w, map[bool]int{true: http.StatusTooManyRequests, false: http.StatusForbidden}[strings.Contains(call, "/v4/")], "You have exceeded a secondary rate limit")
		case fault == "hang":
			<-r.Context().Done()
		case fault == "lost":
			next.ServeHTTP(httptest.NewRecorder(), r)
			refuse(w, http.StatusBadGateway, "Server Error")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// object is a JSON object.
type object = map[string]any

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message})
}

// decode reads a body that has only the fields of T.
func decode[T any](w http.ResponseWriter, r *http.Request) (body T, ok bool) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	}
	return body, err == nil
}

// replyPage gives one page of a list, with the headers of both forges.
func (s *Server) replyPage(w http.ResponseWriter, r *http.Request, items []object) {
	query := r.URL.Query()
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "20"))
	size = min(size, 100)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.EscapedPath(), query.Encode()))
		w.Header().Set("X-Next-Page", query.Get("page"))
	}
	reply(w, http.StatusOK, append([]object{}, items[min(len(items), (page-1)*size):min(len(items), page*size)]...))
}

func fits(body string) bool { return body != "" && utf8.RuneCountInString(body) <= maxBody }

// comment adds a comment on the request as a whole or, if the path has an id, rewrites that one.
func (s *Server) comment(w http.ResponseWriter, r *http.Request) {
	sent, ok := decode[struct{ Body string }](w, r)
	switch id, _ := strconv.Atoi(r.PathValue("id")); {
	case !ok:
	case !fits(sent.Body):
		refuse(w, http.StatusUnprocessableEntity, "Body is too long (maximum is 65536 characters)")
	case id == 0:
		s.state.Writes++
		reply(w, http.StatusCreated, object{"id": s.state.Say(Comment{Author: Self, Body: sent.Body}).ID})
	default: // a token that can write may edit anyone's comment
		s.state.Writes++
		s.state.Comments[id-1].Body = sent.Body
		reply(w, http.StatusOK, object{"id": id})
	}
}

func (s *Server) git(args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = s.Repository, s.env
	out, _ := cmd.Output() // a test that lacks a ref sees that in the reply
	return string(out)
}

// commits gives the request's head, its base and their merge base.
func (s *Server) commits() (head, base, fork string) {
	head = cmp.Or(s.state.Head, strings.TrimSpace(s.git("rev-parse", "refs/pull/7/head")))
	base = cmp.Or(s.state.MergedAt, strings.TrimSpace(s.git("rev-parse", "refs/heads/"+s.state.Base)))
	return head, base, strings.TrimSpace(s.git("merge-base", head, base))
}

// diffLine is a line of the request's diff. Its number is 0 in a version that lacks it.
type diffLine struct{ hunk, before, after int }

func (s *Server) diffLines(path string) (lines []diffLine) {
	head, _, fork := s.commits()
	files, _, _ := gitdiff.Parse(strings.NewReader(s.git("diff", "-M", fork, head))) // git wrote it
	for _, file := range files {
		if cmp.Or(file.NewName, file.OldName) != path {
			continue
		}
		for hunk, fragment := range file.TextFragments {
			before, after := int(fragment.OldPosition), int(fragment.NewPosition)
			for _, line := range fragment.Lines {
				at := diffLine{hunk: hunk}
				if line.Old() {
					at.before, before = before, before+1
				}
				if line.New() {
					at.after, after = after, after+1
				}
				lines = append(lines, at)
			}
		}
	}
	return lines
}
