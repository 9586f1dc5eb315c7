package backend

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"inquest/internal/model/agent"
	"inquest/internal/model/llm"
	"inquest/internal/model/llm/ollama"
)

const (
	ollamaVariable = "OLLAMA_HOST"
	// ollamaWindow holds a briefing and some reading. A model's whole window often needs more memory than there is.
	ollamaWindow  = 32_768
	ollamaSilence = 15 * time.Minute // it loads the model and reads the prompt in silence, perhaps without a GPU

	ollamaLookTime = 2 * time.Second // the user may not want it at all
	ollamaOpenTime = 15 * time.Second
)

// ollamaAPI is the vendor whose server says which models there are.
type ollamaAPI struct{ defaultHost string }

func (o ollamaAPI) look(ctx context.Context, e Env) Status {
	if e.value(ollamaVariable) == "" && !ollamaInstalled(e) {
		return Status{Detail: "install Ollama, or set " + ollamaVariable}
	}
	ctx, cancel := context.WithTimeout(ctx, ollamaLookTime)
	defer cancel()
	model, err := o.open(ctx, e, "")
	if err != nil {
		return Status{Detail: err.Error()}
	}
	return Status{Ready: true, Model: model.Name, Billing: model.Billing, Detail: "Ollama is running"}
}

func (o ollamaAPI) open(ctx context.Context, e Env, id string) (Model, error) {
	endpoint, err := newEndpoint(ollamaURL(cmp.Or(e.value(ollamaVariable), o.defaultHost)), ollamaVariable, ollamaSilence)
	if err != nil {
		return Model{}, err
	}
	endpoint.KeyVariable = "that Ollama is signed in"
	ctx, cancel := context.WithTimeout(ctx, ollamaOpenTime)
	defer cancel()
	var found ollama.Model
	if id == "" {
		found, err = ollama.Pick(ctx, endpoint)
	} else {
		found, err = ollama.Show(ctx, endpoint, id)
	}
	if err != nil {
		return Model{}, err
	}
	model := Model{
		Name: "ollama:" + found.Name, Billing: "free, on your Ollama server", Price: &llm.Price{},
		Window: min(ollamaWindow, cmp.Or(found.Window, ollamaWindow)), Parallel: 1,
	}
	if found.Cloud {
		model.Billing, model.Price = "in Ollama's cloud, billed to your account there", nil
	}
	model.Start = func(job Job) agent.Agent { return job.loop(model.Name, ollama.New(endpoint, found.Name, job.Window)) }
	return model, nil
}

// ollamaURL reads an address as Ollama does. Scheme, host and port are each optional, and with a scheme
// the port is that scheme's own. An address to listen on, such as 0.0.0.0, means this machine.
func ollamaURL(address string) string {
	address = strings.Trim(address, `"' `)
	if address == "ollama.com" {
		address = "https://" + address
	}
	scheme, rest, explicit := strings.Cut(address, "://")
	usualPort := map[string]string{"http": "80", "https": "443"}[scheme]
	if !explicit {
		scheme, rest, usualPort = "http", address, "11434"
	}
	authority, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
	}
	if ip, _ := netip.ParseAddr(host); ip == netip.IPv6Unspecified() {
		host = "::1"
	} else if host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, cmp.Or(port, usualPort)) + "/" + path
}

func ollamaInstalled(e Env) bool {
	for _, dir := range filepath.SplitList(e.Getenv("PATH")) {
		for _, name := range []string{"ollama", "ollama.exe"} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) && !info.IsDir() {
				return true
			}
		}
	}
	return false
}
