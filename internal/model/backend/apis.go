package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"inquest/internal/model/agent"
	"inquest/internal/model/agent/loop"
	"inquest/internal/model/llm"
	"inquest/internal/model/llm/anthropic"
	"inquest/internal/model/llm/compat"
	"inquest/internal/model/tools"
)

// api is a vendor that is reached over HTTP.
type api struct {
	name                    string
	urlVariable, defaultURL string
	keyVariable             string
	needsKey                bool
	defaultModel            string
	window                  int           // of a model that the catalogue lacks
	silence                 time.Duration // how long a healthy server may send nothing
	client                  func(llm.Endpoint, string) llm.Client
}

func allAPIs() []api {
	return []api{{
		name: "anthropic", urlVariable: "ANTHROPIC_BASE_URL", defaultURL: "https://api.anthropic.com",
		keyVariable: "ANTHROPIC_API_KEY", needsKey: true, defaultModel: "claude-sonnet-5", window: 200_000,
		silence: 90 * time.Second, // it sends pings while a model thinks
		client:  func(e llm.Endpoint, id string) llm.Client { return anthropic.New(e, id) },
	}, {
		name: "compat", urlVariable: "INQUEST_BASE_URL", keyVariable: "INQUEST_API_KEY", window: 128_000,
		silence: 5 * time.Minute, // a local server is silent while it reads the prompt
		client:  func(e llm.Endpoint, id string) llm.Client { return compat.New(e, id) },
	}}
}

func apis() []vendor {
	var all []vendor
	for _, a := range allAPIs() {
		all = append(all, vendor{a.name, a.look, a.open})
	}
	return all
}

// Keys lists the API keys in the environment, so that they can be masked wherever they turn up.
func (e Env) Keys() []string {
	var keys []string
	for _, a := range allAPIs() {
		keys = append(keys, e.value(a.keyVariable))
	}
	return keys
}

func (a api) look(_ context.Context, e Env) Status {
	endpoint, err := a.endpoint(e)
	switch {
	case err != nil:
		return Status{Detail: err.Error()}
	case a.defaultModel == "":
		return Status{Ready: true, Billing: a.billing(endpoint), Detail: fmt.Sprintf("%s is set; name a model with --model %s:NAME", a.urlVariable, a.name)}
	}
	return Status{Ready: true, Model: a.name + ":" + a.defaultModel, Billing: a.billing(endpoint), Detail: a.keyVariable + " is set"}
}

func (a api) open(_ context.Context, e Env, id string) (Model, error) {
	endpoint, err := a.endpoint(e)
	if id = cmp.Or(id, a.defaultModel); err != nil {
		return Model{}, err
	} else if id == "" {
		return Model{}, fmt.Errorf("name the model, as in %s:NAME", a.name)
	}
	model := Model{Name: a.name + ":" + id, Billing: a.billing(endpoint), Window: a.window}
	describe(&model, id, a.name, endpoint.URL)
	if !a.needsKey && isLocal(endpoint.URL) {
		model.Parallel = 1
	}
	model.Start = func(job Job) agent.Agent {
		return &loop.Agent{
			Model: llm.Model{Client: a.client(endpoint, id), Name: model.Name, Window: job.Window, Price: job.Price},
			Tools: tools.Box{Before: job.Change.Before, After: job.Change.After}, Ledger: job.Ledger, ReviewShare: job.ReviewShare,
		}
	}
	return model, nil
}

func (a api) billing(endpoint llm.Endpoint) string {
	if endpoint.Key == "" {
		return "on the server at " + a.urlVariable
	}
	return "billed to " + a.keyVariable
}

func (a api) endpoint(e Env) (llm.Endpoint, error) {
	address, key := strings.TrimSuffix(cmp.Or(e.value(a.urlVariable), a.defaultURL), "/"), e.value(a.keyVariable)
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return llm.Endpoint{}, fmt.Errorf("set %s to the server's address, starting with https:// or http://", a.urlVariable)
	}
	if a.needsKey && key == "" {
		return llm.Endpoint{}, errors.New("set " + a.keyVariable)
	}
	return llm.Endpoint{
		URL: address, Key: key, URLVariable: a.urlVariable, KeyVariable: a.keyVariable,
		HTTP: &http.Client{
			Transport: &llm.Transport{Base: http.DefaultTransport, Silence: a.silence},
			// Code and keys go only where the user said.
			CheckRedirect: func(*http.Request, []*http.Request) error {
				return &llm.FatalError{Message: "the server redirects elsewhere; set " + a.urlVariable + " to its final address"}
			},
		},
	}, nil
}

// isLocal reports whether a server is on this machine or its private network, where parallel requests share one
// context and can push each other out.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() || u.Hostname() == "localhost" || strings.HasSuffix(u.Hostname(), ".local")
}
