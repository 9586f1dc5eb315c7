package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"inquest/internal/finding"
)

// Codex is OpenAI's agent. Its model has a shell, so it is confined by the sandbox that it runs commands in.
func Codex() Maker {
	return Maker{
		program: "codex", npm: "@openai/codex",
		variables: "CODEX_HOME CODEX_CA_CERTIFICATE OPENAI_BASE_URL",
		help:      []string{"exec", "--help"},
		guards:    []string{"--ephemeral", "--ignore-user-config", "--ignore-rules", "--strict-config", "--config", "--disable"},
		login:     codexLogin,
		drive:     driveCodex,
	}
}

var codexProvider = regexp.MustCompile(`(?m)^\s*(?:model_provider|openai_base_url)\s*=\s*["']([^"']+)`)

func codexLogin(ctx context.Context, p process, e Environment) (Login, error) {
	key, address := e.first("CODEX_API_KEY OPENAI_API_KEY"), strings.TrimSpace(e("OPENAI_BASE_URL"))
	// A review ignores the user's settings, and so would send the code past the provider that they name.
	file, content := e.settings("CODEX_HOME", ".codex", "config.toml")
	top, _, _ := strings.Cut("\n"+string(content), "\n[") // tables follow
	if slices.ContainsFunc(codexProvider.FindAllStringSubmatch(top, -1), func(chosen []string) bool { return chosen[1] != "openai" }) {
		if key == "" || address == "" {
			return Login{}, fmt.Errorf("%s names a provider, but a review runs codex without its settings; set OPENAI_BASE_URL and OPENAI_API_KEY for it", file)
		}
		return codexKey(e, key, address), nil
	}
	ended, err := p.withArgs("login", "status").run(ctx)
	const remedy = "run `codex login`"
	switch {
	case err != nil:
		return Login{}, err
	case ended.code == 0 && strings.Contains(ended.stdout+ended.stderr, "ChatGPT"):
		return Login{Billing: "on your ChatGPT plan", remedy: remedy}, nil
	case ended.code == 0:
		return Login{Billing: "billed to the account that codex is logged in to", remedy: remedy}, nil
	case key == "":
		return Login{}, errors.New("codex is not logged in; " + remedy)
	}
	return codexKey(e, key, cmp.Or(address, "https://api.openai.com/v1")), nil
}

// codexKey defines a provider, so that Codex uses just this key and address, and retries little.
func codexKey(e Environment, key, address string) Login {
	login := keyLogin(e, key)
	login.KeyOnly = key == "OPENAI_API_KEY"
	login.args = overrides("model_provider=inquest", fmt.Sprintf(
		`model_providers.inquest={name="inquest",base_url=%s,env_key=%q,wire_api="responses",request_max_retries=1,stream_max_retries=1}`,
		quote(address), key))
	return login
}

func overrides(pairs ...string) (args []string) {
	for _, pair := range pairs {
		args = append(args, "--config", pair)
	}
	return args
}

// quote writes a string for TOML or JSON.
func quote(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}

// withoutFeatures turns off what reaches beyond the sandbox, and retries without end.
func withoutFeatures(p process) process {
	for feature := range strings.FieldsSeq(`hooks plugins apps goals view_image sleep_tool shell_snapshot image_generation
		browser_use computer_use unbounded_connection_retries`) {
		p = p.withArgs("--disable", feature)
	}
	return p
}

type codex struct {
	login        Login
	installation string // which the sandbox must let it read
}

func (c codex) prepare(p process, w *workspace) (process, error) {
	return withoutFeatures(p.withArgs("exec", "--json", "--strict-config", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check")).
		withArgs(c.login.args...).
		withArgs(overrides(
			"default_permissions="+profileName, profile(w.worktree, c.installation, w.path(ownFolder), w.copy.After(), w.copy.Before()),
			"approval_policy=never", "shell_environment_policy.inherit=core", "allow_login_shell=false",
			"web_search=disabled", "agents.enabled=false", "skills.include_instructions=false", "project_doc_max_bytes=0",
			"include_permissions_instructions=false", "include_environment_context=false",
			"analytics.enabled=false", "check_for_update_on_startup=false", "model_reasoning_effort=medium",
		)...), nil
}

// ask forks the seed if there is one: Codex gives each new session a cache key of its own, and a fork its parent's.
func (codex) ask(p process, q question) process {
	p.input = q.prompt
	p = p.withArgs(overrides("model_instructions_file=" + quote(q.briefing.file))...)
	if q.model != "" {
		p = p.withArgs("--model", q.model)
	}
	switch {
	case q.seeding:
		return p.withArgs("-")
	case q.parent.finished:
		p = p.withArgs("fork", q.parent.session)
	}
	return p.withArgs("--ephemeral", "-")
}

func (codex) forget(p process, session string) process {
	return withoutFeatures(p.withArgs("delete", "--force", session)).withArgs(overrides("analytics.enabled=false")...)
}

var codexStatus = regexp.MustCompile(`status:? (\d{3})`)

func (codex) read(e exit, q question) (o outcome) {
	for kind, event := range events(e.stdout) {
		switch kind { // an event of the type "error" may only announce a retry
		case "thread.started":
			o.session = event.Get("thread_id").Str
		case "item.completed":
			if event.Get("item.type").Str == "agent_message" {
				o.answer = event.Get("item.text").Str
			}
		case "turn.failed":
			o.problem = cmp.Or(event.Get("error.message").Str, "no reason given")
			if match := codexStatus.FindStringSubmatch(o.problem); match != nil {
				o.status, _ = strconv.Atoi(match[1])
			}
		case "turn.completed":
			usage, before := event.Get("usage"), q.parent.tokens // a fork's usage includes its parent's
			read, written := count(usage, "cached_input_tokens"), count(usage, "cache_write_input_tokens")
			o.finished, o.tokens = true, finding.Tokens{
				Input: max(0, count(usage, "input_tokens")-read-written-before.Input), Output: max(0, count(usage, "output_tokens")-before.Output),
				CacheRead: max(0, read-before.CacheRead), CacheWrite: max(0, written-before.CacheWrite),
			}
		}
	}
	return o
}
