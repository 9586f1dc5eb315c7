// Package modeltest is a scripted model on loopback. It speaks the Messages, Chat Completions, Responses,
// Gemini and Ollama APIs.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Request is one request that the model got.
type Request struct {
	Path   string
	Header http.Header
	Body   gjson.Result
	Model  string // the one asked for
	Text   string // all that the client said
	Kind   string // review or verify
	Task   string // from the line "# Task:" on
	Early  bool   // no reply had begun when it arrived
	Turn   int    // how often the model has spoken
}

// Call is the use of a tool.
type Call struct{ Name, Arguments string }

// Reply is what the model does with a request.
type Reply struct {
	Text       string
	Calls      []Call
	Model      string // that answers, if not the one asked for
	Stop       string // length, refusal, cut for a stream without its end, or error for one that ends with Body
	Status     int    // an HTTP error, with Text as its message
	Body       string // the whole of an error, as JSON
	RetryAfter string
	Delay      time.Duration // before the first event
	Pause      time.Duration // after it
	Hang       bool          // never answer
}

// Script decides each reply.
type Script func(Request) Reply

// The usage that every reply reports. The input is a quarter of the request's bytes.
const (
	CacheRead = 30
	Output    = 20
)

// Server is the model.
type Server struct {
	*httptest.Server

	mu        sync.Mutex
	script    Script
	installed []Installed
	requests  []Request
	begun     bool
}

// Start starts a model. Close it when done.
func Start(script Script) *Server {
	s := &Server{script: script, installed: []Installed{{Name: "coder:latest", Tools: true, Window: 131_072}}}
	s.Server = httptest.NewServer(s)
	return s
}

// SetScript replaces the script.
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Take gives the requests since the last call.
func (s *Server) Take() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := slices.Clone(s.requests)
	s.requests, s.begun = nil, false
	return requests
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if s.serveInventory(w, r.URL.Path, body) {
		return
	}
	api := dialectOf(r.URL.Path)
	request := parse(api, r, body)
	s.mu.Lock()
	request.Early = !s.begun
	s.requests = append(s.requests, request)
	script := s.script
	s.mu.Unlock()

	reply := script(request)
	time.Sleep(reply.Delay)
	switch {
	case reply.Hang:
		<-r.Context().Done()
		return
	case reply.Status != 0:
		w.Header().Set("Content-Type", "application/json")
		api.fail(w, reply)
		return
	}
	s.mu.Lock()
	s.begun = true
	s.mu.Unlock()
	w.Header().Set("Content-Type", api.contentType)
	reply.Model = cmp.Or(reply.Model, request.Model)
	if reply.Stop == "error" {
		defer fmt.Fprintf(w, api.errorEvent, reply.Body)
		reply.Stop = "cut"
	}
	api.stream(&pausing{w, reply.Pause}, reply, len(body)/4)
}

// pausing sends its first write at once, and then waits.
type pausing struct {
	http.ResponseWriter
	pause time.Duration
}

func (p *pausing) Write(data []byte) (int, error) {
	n, err := p.ResponseWriter.Write(data)
	if p.pause > 0 {
		err = cmp.Or(err, http.NewResponseController(p.ResponseWriter).Flush())
		time.Sleep(p.pause)
		p.pause = 0
	}
	return n, err
}

// dialect is one API's form of things.
type dialect struct {
	contentType string
	errorEvent  string // the format of an error in a stream
	read        func(body gjson.Result) (said string, turns int)
	stream      func(w io.Writer, reply Reply, input int)
	fail        func(w http.ResponseWriter, reply Reply)
}

func dialectOf(path string) dialect {
	const events, named = "text/event-stream", "event: error\ndata: %s\n\n"
	switch {
	case strings.HasSuffix(path, "/messages"):
		return dialect{events, named, readMessages, streamMessages, failMessages}
	case strings.HasSuffix(path, "/responses"):
		return dialect{events, named, readResponses, streamResponses, failMessages}
	case strings.HasSuffix(path, geminiMethod):
		return dialect{events, "data: %s\r\n\r\n", readGemini, streamGemini, failGemini}
	case strings.HasSuffix(path, "/api/chat"):
		return dialect{"application/x-ndjson", "%s\n", readMessages, streamOllama, failOllama}
	}
	return dialect{events, "data: %s\n\n", readMessages, streamCompletions, failMessages}
}

func parse(api dialect, r *http.Request, body []byte) Request {
	request := Request{Path: r.URL.Path, Header: r.Header, Body: gjson.ParseBytes(body)}
	request.Model = request.Body.Get("model").Str
	if resource, ok := strings.CutSuffix(request.Path, geminiMethod); ok {
		request.Model = path.Base(resource)
	}
	request.Text, request.Turn = api.read(request.Body)
	request.Kind, request.Task = TaskOf(request.Text)
	return request
}

// TaskOf gives the kind and the text of the task that a prompt ends with.
func TaskOf(prompt string) (kind, task string) {
	const mark = "\n# Task: "
	if i := strings.LastIndex(prompt, mark); i >= 0 {
		kind, task, _ = strings.Cut(prompt[i+len(mark):], "\n")
	}
	return kind, task
}

func plain(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str + "\n"
	}
	var text strings.Builder
	for _, block := range content.Array() {
		text.WriteString(block.Get("text").Str + plain(block.Get("content")))
	}
	return text.String()
}

func quote(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}
