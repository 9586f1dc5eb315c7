// Package modeltest is a scripted model on loopback. It speaks the Messages and Chat Completions APIs.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Request is one request that the model got.
type Request struct {
	Header http.Header
	Body   gjson.Result
	Text   string // all that the client said
	Kind   string // review or verify
	Task   string // from the line "# Task:" on
	Turn   int    // how often the model has spoken
	Early  bool   // no reply had begun when it arrived
}

// Call is the use of a tool.
type Call struct{ Name, Arguments string }

// Reply is what the model does with a request.
type Reply struct {
	Text       string
	Calls      []Call
	Stop       string // length, refusal, or cut for a stream without its end
	Status     int    // an HTTP error, with Text as its message
	RetryAfter string
	Delay      time.Duration // before the first event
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

	mu       sync.Mutex
	script   Script
	requests []Request
	begun    bool
}

// Start starts a model. Close it when done.
func Start(script Script) *Server {
	s := &Server{script: script}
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
	request := parse(r.Header, body)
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
		w.Header().Set("Retry-After", reply.RetryAfter)
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, `{"type":"error","error":{"type":"api_error","message":`+quote(reply.Text)+`}}`)
		return
	}
	s.mu.Lock()
	s.begun = true
	s.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	if strings.HasSuffix(r.URL.Path, "/messages") {
		streamMessages(w, reply, len(body)/4)
	} else {
		streamCompletions(w, reply, len(body)/4)
	}
}

func parse(header http.Header, body []byte) Request {
	request := Request{Header: header, Body: gjson.ParseBytes(body)}
	var said strings.Builder
	said.WriteString(plain(request.Body.Get("system")))
	for _, message := range request.Body.Get("messages").Array() {
		if message.Get("role").Str == "assistant" {
			request.Turn++
		} else {
			said.WriteString(plain(message.Get("content")))
		}
	}
	request.Text = said.String()
	request.Kind, request.Task = TaskOf(said.String())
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
