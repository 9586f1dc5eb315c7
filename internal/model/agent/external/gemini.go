package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"inquest/internal/finding"
)

// Gemini is Gemini CLI. None of its approval modes is read-only without a terminal, so it is confined by a policy.
func Gemini() Maker {
	return Maker{
		program: "gemini", npm: "@google/gemini-cli",
		variables: "GEMINI_CLI_HOME GOOGLE_GEMINI_BASE_URL",
		quiet:     []string{"GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=true"},
		help:      []string{"--help"},
		guards:    []string{"--policy", "--approval-mode", "--extensions", "--allowed-mcp-server-names", "--include-directories"},
		login:     geminiLogin,
		drive: func(_ context.Context, _ process, _ *workspace, login Login) (driver, error) {
			return gemini{login}, nil
		},
	}
}

const byGeminiKey = "gemini-api-key"

var geminiVariable = regexp.MustCompile(`(?m)^\s*(?:export\s+)?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT|GOOGLE_\w+_BASE_URL)\s*=`)

// geminiLogin reads which login the user chose, since Gemini CLI has no command that says.
func geminiLogin(_ context.Context, _ process, e Environment) (Login, error) {
	file, content := e.settings("GEMINI_CLI_HOME", "", ".gemini/settings.json")
	settings := gjson.ParseBytes(pretty.Spec(content)) // it may have comments
	const remedy = "run `gemini` and sign in, or set GEMINI_API_KEY"
	variables, lines := e.settings("GEMINI_CLI_HOME", "", ".gemini/.env")
	for _, set := range geminiVariable.FindAllSubmatch(lines, -1) {
		if e(string(set[1])) == "" {
			return Login{}, fmt.Errorf("%s sets %s, but a review runs gemini without that file; export the variable", variables, set[1])
		}
	}
	switch chosen := settings.Get("security.auth.selectedType").Str; {
	case e.first("GEMINI_API_KEY") != "" && cmp.Or(chosen, byGeminiKey) == byGeminiKey:
		login := keyLogin(e, "GEMINI_API_KEY")
		login.KeyOnly = true
		return login, nil
	case chosen == "":
		return Login{}, errors.New("gemini is not logged in; " + remedy)
	case len(settings.Get("context.includeDirectories").Array()) > 0:
		return Login{}, fmt.Errorf("gemini could read more than the copy; remove context.includeDirectories from %s", file)
	case chosen == byGeminiKey:
		return Login{Billing: "billed to the key that gemini has stored", remedy: remedy}, nil
	case chosen == "vertex-ai":
		env := e.pick("GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS GOOGLE_API_KEY GOOGLE_VERTEX_BASE_URL")
		return Login{Billing: "billed to Vertex AI", env: env, secret: e("GOOGLE_API_KEY"), remedy: "check your credentials for Vertex AI"}, nil
	}
	return Login{Billing: "on your Google login", env: e.pick("GOOGLE_CLOUD_PROJECT"), remedy: "run `gemini` and sign in"}, nil
}

type gemini struct{ login Login }

const (
	geminiTools  = `["read_file", "grep_search", "glob", "list_directory"]`
	geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ` + geminiTools + `
decision = "allow"
priority = 999
`
	geminiSettings = `{%s
"tools": {"core": ` + geminiTools + `}, "model": {"maxSessionTurns": %d}, "context": {"includeDirectoryTree": false},
"hooksConfig": {"enabled": false}, "skills": {"enabled": false}, "experimental": {"enableAgents": false},
"general": {"maxAttempts": 3, "enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}}
`
)

var (
	geminiBegun       = regexp.MustCompile(`"role":"assistant"|"type":"tool_use"`)
	geminiPlaceholder = regexp.MustCompile(`\$(\{(?:AgentSkills|SubAgents|AvailableTools|\w+_ToolName)\})`)
)

func (g gemini) prepare(p process, w *workspace) (process, error) {
	const policy = "policy.toml"
	if strings.Contains(w.path(policy), ",") { // it would split the path there, miss the policy, and go on without it
		return p, errors.New("set TMPDIR to a folder without a comma in its path")
	}
	auth := ""
	if g.login.KeyOnly { // nothing of the user's is needed, so nothing is read from their folder or logged to it
		p, auth = p.withEnv("GEMINI_CLI_HOME="+w.path(tempFolder)), `"security": {"auth": {"selectedType": "`+byGeminiKey+`"}},`
	}
	p.sign = geminiBegun
	p = p.withEnv("GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_SANDBOX=false").withArgs( // a container would not have the policy
		"--output-format", "stream-json", "--approval-mode", "default", "--policy", w.path(policy),
		"--include-directories", w.copy.After()+","+w.copy.Before(), "--extensions", "none", "--allowed-mcp-server-names", "none")
	return p, errors.Join(
		w.write(policy, geminiPolicy),
		w.write(ownFolder+"/.gemini/settings.json", fmt.Sprintf(geminiSettings, auth, maxTurns)),
		w.write(ownFolder+"/.gemini/.env", ""), // or it would load the nearest one above, which anyone can put in /tmp
	)
}

// edit breaks the placeholders that Gemini CLI fills in.
func (gemini) edit(briefing string) string {
	return geminiPlaceholder.ReplaceAllString(briefing, `$$\$1`) + "\nIn your task, \\@ stands for a plain @.\n"
}

func (gemini) ask(p process, q question) process {
	p.input = strings.ReplaceAll(q.prompt, "@", `\@`) // a bare @ attaches a file
	return p.withEnv("GEMINI_SYSTEM_MD="+q.briefing.file).withArgs("--model", q.model)
}

func (gemini) read(e exit, _ question) (o outcome) {
	var answer strings.Builder
	var warning string
	for kind, event := range events(e.stdout) {
		switch kind {
		case "message":
			if event.Get("role").Str == "assistant" {
				answer.WriteString(event.Get("content").Str)
			}
		case "tool_use":
			answer.Reset()
		case "error":
			warning = event.Get("message").Str
		case "result":
			stats := event.Get("stats")
			prompt, read := count(stats, "input_tokens"), count(stats, "cached")
			// Only the total counts thinking.
			o.tokens = finding.Tokens{Input: max(0, prompt-read), CacheRead: read, Output: max(count(stats, "output_tokens"), count(stats, "total_tokens")-prompt)}
			o.models = keys(stats.Get("models"))
			if o.finished = event.Get("status").Str == "success"; !o.finished {
				o.problem = cmp.Or(event.Get("error.message").Str, warning, "no reason given")
			}
		}
	}
	// The exit code is 41 for a missing login, and otherwise the low byte of an HTTP status.
	o.answer, o.status = answer.String(), e.code%256+256
	if e.code == 41 {
		o.status = http.StatusUnauthorized
	}
	return o
}
