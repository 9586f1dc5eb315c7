package backend

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"inquest/internal/model/agent/loop"
	"inquest/internal/model/llm"
	"inquest/internal/model/tools"
	"inquest/internal/source/change"
	"inquest/internal/testkit/modeltest"
)

func connect(t *testing.T, name, url string) llm.Model {
	t.Helper()
	env := map[string]string{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy\n", "INQUEST_BASE_URL": url + "/v1/"}
	model, err := Env{Getenv: func(name string) string { return env[name] }}.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	agent, _ := model.Start(Job{Change: &change.Change{}, Window: model.Window, Price: model.Price}).(*loop.Agent)
	return agent.Model
}

func request() llm.Request {
	return llm.Request{Tools: tools.Definitions(), System: "system", Shared: "shared\n", Task: "task", Started: func() {}}
}

// eachAPI runs one contract against every adapter.
func eachAPI(t *testing.T, test func(t *testing.T, server *modeltest.Server, send func(modeltest.Reply, llm.Request) (llm.Reply, error))) {
	t.Helper()
	for _, name := range []string{"anthropic:m", "compat:m"} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.Start(nil)
			defer server.Close()
			test(t, server, func(reply modeltest.Reply, r llm.Request) (llm.Reply, error) {
				server.SetScript(func(modeltest.Request) modeltest.Reply { return reply })
				return connect(t, name, server.URL).Send(t.Context(), r)
			})
		})
	}
}

func TestToolTurn(t *testing.T) {
	eachAPI(t, func(t *testing.T, server *modeltest.Server, send func(modeltest.Reply, llm.Request) (llm.Reply, error)) {
		r, started := request(), false
		r.Started = func() { started = true }
		got, err := send(modeltest.Reply{Text: "Reading 日本.", Calls: []modeltest.Call{{Name: "read_file", Arguments: `{"path":"a"}`}, {Name: "search", Arguments: `{"pattern":"b"}`}}}, r)
		calls := []llm.Call{{ID: "call0", Name: "read_file", Arguments: json.RawMessage(`{"path":"a"}`)}, {ID: "call1", Name: "search", Arguments: json.RawMessage(`{"pattern":"b"}`)}}
		if err != nil || !started || got.Text != "Reading 日本." || got.Stop != llm.Finished || !cmp.Equal(calls, got.Calls) {
			t.Fatalf("got %+v, %v", got, err)
		}
		first := server.Take()[0]
		if got.Tokens.Input != len(first.Body.Raw)/4 || got.Tokens.CacheRead != modeltest.CacheRead || got.Tokens.Output != modeltest.Output {
			t.Errorf("usage is %+v", got.Tokens)
		}
		if !strings.Contains(first.Body.Get("tools").Raw, `"required":["path"]`) {
			t.Errorf("tools are %s", first.Body.Get("tools"))
		}
		r.Turns = []llm.Turn{{Reply: got, Results: []llm.Result{{CallID: "call0", Text: "one"}, {CallID: "call1", Text: "two", Failed: true}}}}
		if _, err := send(modeltest.Reply{Text: "Done."}, r); err != nil {
			t.Fatal(err)
		}
		second := server.Take()[0]
		if strings.Join(strings.Fields(second.Text), " ") != "system shared task one two" || strings.Count(second.Body.Raw, `"call1"`) != 2 {
			t.Errorf("sent %s", second.Body)
		}
	})
}

func TestEndings(t *testing.T) {
	eachAPI(t, func(t *testing.T, _ *modeltest.Server, send func(modeltest.Reply, llm.Request) (llm.Reply, error)) {
		for stop, want := range map[string]llm.Stop{"": llm.Finished, "length": llm.Length, "refusal": llm.Refused, "cut": llm.Broken} {
			if got, err := send(modeltest.Reply{Text: "text", Stop: stop}, request()); err != nil || got.Stop != want || got.Text != "text" {
				t.Errorf("%q: got %+v, %v", stop, got, err)
			}
		}
	})
}

func TestErrors(t *testing.T) {
	eachAPI(t, func(t *testing.T, server *modeltest.Server, send func(modeltest.Reply, llm.Request) (llm.Reply, error)) {
		for _, test := range []struct {
			status        int
			message, want string
			requests      int
			fatal         bool
		}{
			{401, "bad key", "(401 bad key); check ", 1, true},
			{404, "no such model", "check --model", 1, true},
			{429, "You exceeded your current quota", "no credit", 1, true},
			{429, "slow down", "busy or failing", 4, false},
			{400, "prompt is too long", "set context_window", 1, false},
		} {
			_, err := send(modeltest.Reply{Status: test.status, Text: test.message, RetryAfter: "0"}, request())
			_, fatal := errors.AsType[*llm.FatalError](err)
			if requests := len(server.Take()); err == nil || !strings.Contains(err.Error(), test.want) || fatal != test.fatal || requests != test.requests {
				t.Errorf("%+v: got %v (fatal: %v) after %d requests", test, err, fatal, requests)
			}
		}
	})
}

func TestAServerThatIsNoModel(t *testing.T) {
	for want, handler := range map[string]http.Handler{
		"not a stream from a model": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) }),
		"redirects elsewhere":       http.RedirectHandler("/login", http.StatusTemporaryRedirect),
	} {
		server := httptest.NewServer(handler)
		for _, name := range []string{"anthropic:m", "compat:m"} {
			if _, err := connect(t, name, server.URL).Send(t.Context(), request()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", name, err, want)
			}
		}
		server.Close()
	}
}

func TestAnthropicMarksThePrefixAndCarriesReasoning(t *testing.T) {
	server := modeltest.Start(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Calls: []modeltest.Call{{Name: "list_files", Arguments: "{}"}}}
	})
	defer server.Close()
	model, r := connect(t, "anthropic:m", server.URL), request()
	for range 4 {
		reply, err := model.Send(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		r.Turns = append(r.Turns, llm.Turn{Reply: reply, Results: []llm.Result{{CallID: "call0", Text: "a"}}})
	}
	last := server.Take()[3]
	for _, path := range []string{"system.0.cache_control", "messages.0.content.0.cache_control", "messages.6.content.0.cache_control"} {
		if !last.Body.Get(path).Exists() {
			t.Errorf("no %s", path)
		}
	}
	if n := strings.Count(last.Body.Raw, "cache_control"); n != 3 || last.Body.Get("messages.1.content.0.signature").Str != "signed" || last.Header.Get("Authorization") != "Bearer dummy" {
		t.Errorf("%d marks in %s", n, last.Body)
	}
}

func TestCompatSendsNothingOfTheUsersOpenAIAccount(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "private")
	}
	server := modeltest.Start(modeltest.Confirming("ok"))
	defer server.Close()
	if _, err := connect(t, "compat:m", server.URL).Send(t.Context(), request()); err != nil {
		t.Fatal(err)
	}
	for name, values := range server.Take()[0].Header {
		if strings.Contains(values[0], "private") || name == "Authorization" {
			t.Errorf("sent %s: %s", name, values)
		}
	}
}

func TestCompatCatchesASilentlyShortenedPrompt(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write([]byte(`data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":2000}}` + "\n\n"))
	}))
	defer server.Close()
	r := request()
	r.Shared = strings.Repeat("word ", 12_000)
	if _, err := connect(t, "compat:m", server.URL).Send(t.Context(), r); err == nil || !strings.Contains(err.Error(), "read only 2000") {
		t.Errorf("got %v", err)
	}
}

func TestPrices(t *testing.T) {
	for name, want := range map[string]*llm.Price{
		"anthropic:claude-sonnet-4-6": {Input: 3, CacheRead: 0.3, CacheWrite: 3.75, Output: 15},
		"anthropic:claude-haiku-4-5":  {Input: 1, CacheRead: 0.1, CacheWrite: 1.25, Output: 5},
		"anthropic":                   {Input: 2, CacheRead: 0.2, CacheWrite: 2.5, Output: 10},
		"anthropic:unlisted":          nil,
		"compat:claude-sonnet-4-6":    nil,
	} {
		if diff := cmp.Diff(want, connect(t, name, "http://127.0.0.1").Price); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
