//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"inquest/internal/testkit/gittest"
	"inquest/internal/testkit/modeltest"
)

// host is an agent as the user's own, which calls inquest.
type host struct {
	program
	install string
	typed   []string // the commands, as the user types them
	session func(r *rig) []string
	shell   func(command string) modeltest.Call
	save    func(path, line string) modeltest.Call
}

// withoutPrompt is a plain run of the agent, less its last argument.
func withoutPrompt(r *rig) []string {
	args := r.agent.unguarded(r)
	return args[:len(args)-1]
}

func saving(tool, pathKey string) func(path, line string) modeltest.Call {
	return func(path, line string) modeltest.Call {
		return call(tool, `{%q: %q, "content": %q}`, pathKey, path, line)
	}
}

func claudeHost() host {
	return host{
		claude(), "claude",
		[]string{"/review", "/ultrareview", "/inquest-review", "/inquest-ultrareview"},
		func(r *rig) []string { return append(withoutPrompt(r), "--allowedTools=Bash,Write,mcp__inquest") },
		func(command string) modeltest.Call { return call("Bash", `{"command": %q}`, command) },
		saving("Write", "file_path"),
	}
}

func codexHost() host {
	return host{
		codex(), "codex",
		[]string{"$review", "$ultrareview", "$inquest-review", "$inquest-ultrareview"},
		func(r *rig) []string {
			r.Write(gittest.Files{"../home/.profile": "PATH=" + r.Env["PATH"] + "\n"}) // it runs commands in a login shell
			// The home folder here is under /tmp. A user's is out of the sandbox's reach.
			return append(withoutPrompt(r), "-c", "sandbox_workspace_write.exclude_slash_tmp=true")
		},
		shell,
		func(path, line string) modeltest.Call {
			return call("exec", `text(await tools.apply_patch(%q))`, "*** Begin Patch\n*** Add File: "+path+"\n+"+line+"\n*** End Patch\n")
		},
	}
}

// pi only ever calls inquest; it is not one of its models.
func pi() program {
	return program{
		name: "pi", keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL",
		read: func(path string) []modeltest.Call { return []modeltest.Call{call("read", `{"path": %q}`, path)} },
	}
}

func hosts() []host {
	plain := []string{"/review", "/ultrareview"}
	return []host{
		claudeHost(),
		codexHost(),
		{
			gemini(), "gemini", plain,
			func(r *rig) []string {
				args := withoutPrompt(r)
				return append(args[:len(args)-1], "--approval-mode=yolo", "-p")
			},
			func(command string) modeltest.Call { return call("run_shell_command", `{"command": %q}`, command) },
			saving("write_file", "file_path"),
		},
		{
			pi(),
			"pi", plain,
			func(r *rig) []string {
				r.Write(gittest.Files{"../home/.pi/agent/models.json": fmt.Sprintf(`{"providers": {"anthropic": {"baseUrl": %q}}}`, r.Env["ANTHROPIC_BASE_URL"])})
				return []string{"PI_OFFLINE=1", "PI_TELEMETRY=0", "pi", "--no-session", "--model", "anthropic/claude-sonnet-4-6", "-p"}
			},
			func(command string) modeltest.Call { return call("bash", `{"command": %q}`, command) },
			saving("write", "path"),
		},
	}
}

// rig has inquest on its PATH.
func (h host) rig(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, h.program)
	r.Env["PATH"] = filepath.Dir(inquest) + ":" + r.Env["PATH"]
	return r
}

func (r *rig) run(args ...string) {
	r.t.Helper()
	if out, err := r.Command("env", args...).CombinedOutput(); err != nil {
		r.t.Fatalf("%q: %v\n%s", args, err, out)
	}
}

// converse types a prompt into a new session, in which the model makes the calls that next gives until it gives none.
// It returns the last request.
func (h host) converse(r *rig, prompt string, next func(step int, told string) []modeltest.Call) (last modeltest.Request) {
	r.t.Helper()
	var mu sync.Mutex
	step := 0
	r.model.SetScript(func(request modeltest.Request) modeltest.Reply {
		mu.Lock()
		defer mu.Unlock()
		calls := next(step, request.Text)
		if step, last = step+1, request; calls == nil {
			return modeltest.Reply{Text: "Done."}
		}
		return modeltest.Reply{Calls: calls}
	})
	r.run(append(h.session(r), prompt)...)
	mu.Lock()
	defer mu.Unlock()
	return last
}

var (
	commandLine = regexp.MustCompile(`(?m)^    (inquest review .*) TARGET$`)
	answerPath  = regexp.MustCompile(`/[\w/.-]+\.answer\.json`)
	resumeLine  = regexp.MustCompile(`inquest review --resume [0-9a-f]+`)
)

// obey is a model that knows no command and no path. It takes them from the installed prompt, and then from inquest.
func (h host) obey(step int, told string) []modeltest.Call {
	read := func(path string) modeltest.Call {
		if strings.Contains(told, "Read and search them with the shell") {
			return h.shell("cat " + path)
		}
		return h.read(path)[0]
	}
	switch command, answer := commandLine.FindStringSubmatch(told), answerPath.FindString(told); {
	case step == 0 && command != nil && strings.Contains(told, "main...topic"):
		return []modeltest.Call{h.shell(command[1] + " main...topic")}
	case step == 1 && answer != "":
		return []modeltest.Call{read(strings.TrimSuffix(answer, "answer.json") + "prompt.md"), read(filepath.Dir(answer) + "/after/caller.py")}
	case step == 2 && strings.Contains(told, "# Task: review") && strings.Contains(told, unchanged):
		bug := modeltest.Finding("high", "Empty list divides by zero", "stats.py", "return sum(values) / len(values)")
		return []modeltest.Call{h.save(answer, modeltest.Findings(bug))}
	case step == 3:
		return []modeltest.Call{h.shell(resumeLine.FindString(told))}
	}
	return nil
}

func TestInstalledCommandsRunInquest(t *testing.T) {
	for _, h := range hosts() {
		for _, typed := range h.typed {
			t.Run(h.install+" "+strings.TrimLeft(typed, "/$"), func(t *testing.T) {
				t.Parallel()
				r := h.rig(t)
				r.run("inquest", "install", h.install)
				last := h.converse(r, typed+" main...topic", h.obey)
				want := "[Needs Work] 1 high"
				if strings.HasSuffix(typed, "ultrareview") {
					want = "dry run: ultra review"
				}
				if !strings.Contains(last.Text, want) {
					t.Errorf("want %q, but the model was told:\n%s", want, last.Text)
				}
				if !strings.Contains(last.Text, "inquest-panel") || strings.Contains(last.Text, "- inquest-ultrareview:") {
					t.Errorf("want the panel's skill to be offered, and no command:\n%s", last.Text)
				}
			})
		}
	}
}

func TestClaudeListsAndCallsTheMCPTools(t *testing.T) {
	h := claudeHost()
	r := h.rig(t)
	r.run("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "claude", "mcp", "add", "-s", "user", "inquest", "--", "inquest", "mcp")
	steps := []modeltest.Call{
		call("mcp__inquest__start_review", `{"mode": "quick"}`), call("mcp__inquest__poll_review", `{}`),
		call("mcp__inquest__review_history", `{}`), call("mcp__inquest__dismiss_finding", `{"finding": "abcd", "reason": "No."}`),
	}
	last := h.converse(r, "Ask inquest.", func(step int, _ string) []modeltest.Call {
		if step >= len(steps) {
			return nil
		}
		return steps[step : step+1]
	})
	for _, step := range steps {
		if !strings.Contains(last.Text, "\n"+step.Name+"\n") {
			t.Errorf("%s is not listed", step.Name)
		}
	}
	for _, want := range []string{`"state":"waiting"`, ".answer.json", `"patterns":[]`, "no finding of this repository"} {
		if !strings.Contains(last.Text, want) {
			t.Errorf("want %s, but the model was told:\n%s", want, last.Text)
		}
	}
}

func TestCodexStartsAReviewOnlyWithApproval(t *testing.T) {
	h := codexHost()
	r, session := h.rig(t), h.session
	for _, approval := range []string{"auto", "approve"} {
		h.session = func(r *rig) []string {
			return append(session(r), "-c", `mcp_servers.inquest={command="inquest",args=["mcp"],tools.start_review.approval_mode="`+approval+`"}`)
		}
		last := h.converse(r, "Ask inquest.", func(step int, _ string) []modeltest.Call {
			if step > 0 {
				return nil
			}
			return []modeltest.Call{call("exec", `for (const tool of ["review_history", "start_review", "poll_review"]) text(await tools["mcp__inquest__" + tool]({}))`)}
		})
		if !strings.Contains(last.Text, `"patterns":[]`) || strings.Contains(last.Text, ".answer.json") != (approval == "approve") {
			t.Errorf("with approval_mode %s, the model was told:\n%s", approval, last.Text)
		}
	}
}
