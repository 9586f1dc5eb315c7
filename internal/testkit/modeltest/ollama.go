package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Installed is a model that Ollama's API lists.
type Installed struct {
	Name   string
	Tools  bool // it can call them
	Window int
	Cloud  bool // it runs on another host
}

// SetInstalled replaces the listed models. A new server lists coder:latest.
func (s *Server) SetInstalled(models ...Installed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.installed = models
}

// serveInventory answers a question about the installed models, if the request is one. Take does not give these.
func (s *Server) serveInventory(w http.ResponseWriter, path string, body []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case strings.HasSuffix(path, "/api/tags"):
		var models []string
		for _, m := range s.installed {
			models = append(models, fmt.Sprintf(`{"name":%q,"model":%[1]q%s}`, m.Name, m.remote()))
		}
		fmt.Fprintf(w, `{"models":[%s]}`, strings.Join(models, ","))
	case strings.HasSuffix(path, "/api/show"):
		name := gjson.GetBytes(body, "model").Str
		i := slices.IndexFunc(s.installed, func(m Installed) bool { return m.Name == name || m.Name == name+":latest" })
		if i < 0 {
			failOllama(w, Reply{Status: http.StatusNotFound, Text: "model '" + name + "' not found"})
			break
		}
		m := s.installed[i]
		fmt.Fprintf(w, `{"capabilities":["completion"%s],"model_info":{"general.architecture":"llama","llama.context_length":%d}%s}`,
			map[bool]string{true: `,"tools"`}[m.Tools], m.Window, m.remote())
	default:
		return false
	}
	return true
}

func (m Installed) remote() string {
	return map[bool]string{true: `,"remote_host":"https://cloud.invalid"`}[m.Cloud]
}

func failOllama(w http.ResponseWriter, reply Reply) {
	reply.Body = cmp.Or(reply.Body, `{"error":`+quote(reply.Text)+`}`)
	failMessages(w, reply)
}

// streamOllama has no refusals and reports no cache.
func streamOllama(w io.Writer, reply Reply, input int) {
	line := func(message, rest string) {
		fmt.Fprintf(w, `{"model":%q,"message":{"role":"assistant",%s},%s}`+"\n", reply.Model, message, rest)
	}
	const more = `"done":false`
	line(`"content":"","thinking":"Let me look."`, more)
	for _, half := range halves(reply.Text) {
		line(`"content":`+half, more)
	}
	for i, call := range reply.Calls {
		line(fmt.Sprintf(`"content":"","tool_calls":[{"id":"call%d","function":{"index":%[1]d,"name":%q,"arguments":%s}}]`, i, call.Name, call.Arguments), more)
	}
	if reply.Stop != "cut" {
		line(`"content":""`, fmt.Sprintf(`"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d`,
			cmp.Or(map[string]string{"length": "length"}[reply.Stop], "stop"), input, Output))
	}
}
