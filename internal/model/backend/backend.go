// Package backend turns a model's name into a client for its API.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"inquest/internal/model/llm"
	"inquest/internal/model/llm/anthropic"
	"inquest/internal/model/llm/compat"
)

// DefaultAnthropic is the model used when the user has a key and names none.
const DefaultAnthropic = "anthropic:claude-sonnet-5"

// Env finds models through the environment's variables.
type Env func(name string) string

// Keys lists the API keys in the environment, so that they can be masked wherever they turn up.
func (getenv Env) Keys() []string {
	return []string{getenv.value("ANTHROPIC_API_KEY"), getenv.value("INQUEST_API_KEY")}
}

// Find names a model that the user has set up, and says how it is billed. The name is "" if there is none.
func (getenv Env) Find() (name, billing string) {
	if getenv.value("ANTHROPIC_API_KEY") != "" {
		return DefaultAnthropic, "billed to ANTHROPIC_API_KEY"
	}
	return "", ""
}

// Connect prepares the named model. It makes no request.
func (getenv Env) Connect(name string) (llm.Model, error) {
	vendor, id, _ := strings.Cut(name, ":")
	model := llm.Model{Name: name}
	switch {
	case vendor == "anthropic" && id != "":
		// Anthropic sends pings while a model thinks, so a long silence is a dead connection.
		endpoint, err := getenv.endpoint("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "ANTHROPIC_API_KEY", 90*time.Second)
		if err == nil && endpoint.Key == "" {
			err = errors.New("set ANTHROPIC_API_KEY")
		}
		if err != nil {
			return model, fmt.Errorf("to use %s, %w", name, err)
		}
		model.Client, model.Window = anthropic.New(endpoint, id), 200_000
		describe(&model, "anthropic", id)
	case vendor == "compat" && id != "":
		// A local server is silent while it reads the prompt.
		endpoint, err := getenv.endpoint("INQUEST_BASE_URL", "", "INQUEST_API_KEY", 5*time.Minute)
		if err != nil {
			return model, fmt.Errorf("to use %s, %w", name, err)
		}
		model.Client, model.Window = compat.New(endpoint, id), 128_000
		describe(&model, endpoint.URL, id)
	default:
		return model, fmt.Errorf("%q is not a model; use anthropic:MODEL, compat:MODEL, host or none", name)
	}
	return model, nil
}

func (getenv Env) value(name string) string { return strings.TrimSpace(getenv(name)) }

func (getenv Env) endpoint(urlVariable, defaultURL, keyVariable string, silence time.Duration) (llm.Endpoint, error) {
	address := strings.TrimSuffix(cmp.Or(getenv.value(urlVariable), defaultURL), "/")
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return llm.Endpoint{}, fmt.Errorf("set %s to the server's address, starting with https:// or http://", urlVariable)
	}
	return llm.Endpoint{
		URL: address, Key: getenv.value(keyVariable), URLVariable: urlVariable, KeyVariable: keyVariable,
		HTTP: &http.Client{
			Transport: &llm.Transport{Base: http.DefaultTransport, Silence: silence},
			// Code and keys go only where the user said.
			CheckRedirect: func(*http.Request, []*http.Request) error {
				return &llm.FatalError{Message: "the server redirects elsewhere; set " + urlVariable + " to its final address"}
			},
		},
	}, nil
}
