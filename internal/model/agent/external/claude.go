package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"inquest/internal/finding"
	"inquest/internal/model/llm"
)

// Claude is Claude Code. It is confined by having no tools but three that read its working folders.
func Claude() Maker {
	return Maker{
		program: "claude", npm: "@anthropic-ai/claude-code",
		variables: `CLAUDE_CONFIG_DIR CLAUDE_CODE_GIT_BASH_PATH CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY
			ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS
			ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL`,
		quiet: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1"},
		help:  []string{"--help"},
		guards: []string{
			"--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands", "--tools", "--permission-mode",
			"--no-session-persistence",
		},
		rates: &llm.Price{Input: 1, CacheRead: 0.1, CacheWrite: 1.25, Output: 5},
		login: claudeLogin,
		drive: func(context.Context, process, *workspace, Login) (driver, error) { return claude{}, nil },
	}
}

var claudeProvider = regexp.MustCompile(`^(?:ANTHROPIC_BASE_URL|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY))$`)

// claudeToken holds a login that `claude setup-token` made, for where there is no browser.
const claudeToken = "CLAUDE_CODE_OAUTH_TOKEN" //nolint:gosec // a variable's name

// claudeLogin prefers a login to an API key, which Claude Code would let win without a word.
func claudeLogin(ctx context.Context, p process, e Environment) (Login, error) {
	if login, ok := cloudLogin(e); ok {
		return login, nil
	}
	// A restricted run ignores the user's settings, and so would send the code past the provider that they name.
	file, content := e.settings("CLAUDE_CONFIG_DIR", ".claude", "settings.json")
	for name, value := range gjson.GetBytes(content, "env").Map() {
		if claudeProvider.MatchString(name) && e(name) == "" && (value.Bool() || strings.Contains(value.Str, "://")) {
			return Login{}, fmt.Errorf("%s sets %s, but a review runs claude without its settings; export that variable and its credentials", file, name)
		}
	}
	key, address := e.first("ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY"), e("ANTHROPIC_BASE_URL")
	byKey := keyLogin(e, key)
	byKey.KeyOnly = key == "ANTHROPIC_API_KEY"
	// A gateway has a key of its own, and must not be sent the user's login.
	if key != "" && (isThirdParty(address) || address != "" && !byKey.KeyOnly) {
		return byKey, nil
	} else if isThirdParty(address) {
		return Login{}, errors.New("ANTHROPIC_BASE_URL names a gateway; export its key as ANTHROPIC_AUTH_TOKEN or ANTHROPIC_API_KEY")
	}
	if e.first(claudeToken) != "" {
		login := keyLogin(e, claudeToken)
		login.Billing = "on the Claude subscription of " + claudeToken + " (costs are list prices)"
		return login, nil
	}
	ended, err := p.withArgs("--restricted", "auth", "status").run(ctx)
	status := gjson.Parse(ended.stdout)
	const remedy = "run `claude auth login`"
	switch loggedIn := status.Get("loggedIn").Bool(); {
	case err != nil:
		return Login{}, err
	case loggedIn && status.Get("authMethod").Str == "claude.ai":
		return Login{Billing: "on your Claude subscription (costs are list prices)", remedy: remedy}, nil
	case loggedIn:
		return Login{Billing: "billed to the account that claude is logged in to", remedy: remedy}, nil
	case key != "":
		return byKey, nil
	}
	return Login{}, errors.New("claude is not logged in; " + remedy)
}

func isThirdParty(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return true
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return address != "" && !ip.IsLoopback() && u.Hostname() != "localhost" && u.Hostname() != "api.anthropic.com"
}

// cloudLogin keeps the code with the cloud that the user has told Claude Code to use.
func cloudLogin(e Environment) (Login, bool) {
	for _, cloud := range []struct{ name, choice, variables string }{
		{"Amazon Bedrock", "CLAUDE_CODE_USE_BEDROCK", `ANTHROPIC_BEDROCK_BASE_URL AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE
			AWS_SHARED_CREDENTIALS_FILE AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK
			AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_RELATIVE_URI
			AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_AUTHORIZATION_TOKEN AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE`},
		{"Vertex AI", "CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION GOOGLE_APPLICATION_CREDENTIALS"},
		{"Microsoft Foundry", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_FOUNDRY_API_KEY"},
	} {
		if chosen, _ := strconv.ParseBool(e(cloud.choice)); chosen {
			return Login{Billing: "billed to " + cloud.name, env: e.pick(cloud.choice + " " + cloud.variables), remedy: "check your credentials for " + cloud.name}, true
		}
	}
	return Login{}, false
}

type claude struct{}

var claudeBegun = regexp.MustCompile(`"type":"stream_event"`)

func (claude) prepare(p process, w *workspace) (process, error) {
	p.dir, p.sign = w.copy.After(), claudeBegun
	// Attachments would pull in any file that a prompt seems to name with @.
	return p.withEnv("CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=3", "CLAUDE_CODE_TMPDIR="+w.path(tempFolder)).withArgs(
		"--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
		"--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--add-dir", w.copy.Before(), "--max-turns", strconv.Itoa(maxTurns),
	), nil
}

func (claude) ask(p process, q question) process {
	p.input = q.prompt
	return p.withArgs("--model", q.model, "--system-prompt-file", q.briefing.file)
}

func (claude) read(e exit, _ question) (o outcome) {
	for kind, event := range events(e.stdout) {
		if kind != "result" {
			continue
		}
		usage := event.Get("usage")
		o = outcome{
			answer: event.Get("result").Str, finished: true, status: count(event, "api_error_status"),
			cost: max(0, event.Get("total_cost_usd").Float()), models: keys(event.Get("modelUsage")),
			tokens: finding.Tokens{
				Input: count(usage, "input_tokens"), Output: count(usage, "output_tokens"),
				CacheRead: count(usage, "cache_read_input_tokens"), CacheWrite: count(usage, "cache_creation_input_tokens"),
			},
		}
		// The subtype of a failed request is still "success".
		if subtype := event.Get("subtype").Str; event.Get("is_error").Bool() || subtype != "success" {
			o.problem = cmp.Or(o.answer, event.Get("errors.0").Str, subtype, "no reason given")
		}
	}
	return o
}
