//go:build agents

// Package agents runs inquest with the real coding agents, each pointed at a scripted model on loopback. It needs Linux.
package agents

import (
	"bytes"
	"crypto/rand"
	"flag"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"inquest/internal/testkit/gittest"
	"inquest/internal/testkit/modeltest"
)

var (
	programs = flag.String("programs", "", "the node_modules/.bin in which package.json was installed")
	inquest  string
)

func TestMain(m *testing.M) {
	if flag.Parse(); !filepath.IsAbs(*programs) {
		log.Fatal("give the absolute path of the agents with -programs, as .ci/run does")
	}
	dir, err := os.MkdirTemp("", "inquest-build-")
	if err != nil {
		log.Fatal(err)
	}
	inquest = filepath.Join(dir, "inquest")
	if out, err := exec.Command("go", "build", "-o", inquest, "inquest/cmd/inquest").CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

const (
	guarded   = "def average(values):\n    if not values:\n        return 0\n    return sum(values) / len(values)\n"
	unguarded = "def average(values):\n    return sum(values) / len(values)\n"
	unchanged = "CALLED_WITH_NO_VALUES" // is in a file that no prompt shows
)

// rig is a flawed branch, a scripted model, and an environment that leads one agent to nothing else.
type rig struct {
	*gittest.Repo
	t     *testing.T
	agent program
	model *modeltest.Server
}

func forEachAgent(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	for _, agent := range []program{claude(), codex(), gemini()} {
		t.Run(agent.name, func(t *testing.T) { test(t, newRig(t, agent)) })
	}
}

func newRig(t *testing.T, agent program) *rig {
	t.Helper()
	r := &rig{Repo: gittest.New(t, "main"), t: t, agent: agent, model: modeltest.Start(modeltest.Confirming(modeltest.Clean))}
	t.Cleanup(r.model.Close)
	r.Commit(gittest.Files{"stats.py": guarded, "caller.py": unchanged + " = average([])\n"})
	// The notes make the briefing long enough to cache.
	r.Branch("topic", gittest.Files{"stats.py": unguarded, "notes.txt": strings.Repeat("The average of some values.\n", 100)})

	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.model.ServeHTTP(scripts{w}, request)
	}))
	t.Cleanup(front.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		t.Errorf("%s tried to reach %s", agent.name, request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)

	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	r.Env["PATH"] = strings.Join([]string{*programs, r.Env["PATH"], filepath.Dir(node), "/usr/bin", "/bin"}, ":")
	r.Env["HTTP_PROXY"], r.Env["HTTPS_PROXY"], r.Env["NO_PROXY"] = proxy.URL, proxy.URL, "127.0.0.1"
	r.Env[agent.keyVariable], r.Env[agent.urlVariable] = "dummy-key", front.URL+agent.urlSuffix
	return r
}

// scripts turns a call of Codex's tool "exec" into the custom tool call that it is, which modeltest does not know.
// It also gives each call an ID of its own, since Claude Code drops a call whose ID it has seen.
type scripts struct{ http.ResponseWriter }

var execCall = regexp.MustCompile(`"type":"function_call",("call_id":"\w+","name":"exec"),"arguments"`)

func (s scripts) Write(event []byte) (int, error) {
	custom := execCall.ReplaceAll(event, []byte(`"type":"custom_tool_call",$1,"input"`))
	const use = `"type":"tool_use","id":"`
	_, err := s.ResponseWriter.Write(bytes.ReplaceAll(custom, []byte(use), []byte(use+rand.Text())))
	return len(event), err
}

// start starts a review. wait checks its exit code and that it left nothing behind, and gives its result.
func (r *rig) start(args ...string) (cmd *exec.Cmd, wait func(code int) gjson.Result) {
	r.t.Helper()
	cmd = r.Command(inquest, append([]string{"review", "--model", r.agent.name, "--format", "json"}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	return cmd, func(code int) gjson.Result {
		r.t.Helper()
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			r.t.Fatalf("%v, want exit code %d\n%s\n%s", err, code, &stderr, &stdout)
		}
		if left, _ := os.ReadDir(r.Env["TMPDIR"]); len(left) > 0 {
			r.t.Errorf("left in the temporary folder: %v", left)
		}
		return gjson.Parse(stdout.String())
	}
}

func (r *rig) review(code int, args ...string) gjson.Result {
	r.t.Helper()
	_, wait := r.start(args...)
	return wait(code)
}

var copyLine = regexp.MustCompile(`The repository after the change: (.+)`)

// copyIn gives the folder of the copy that a request names.
func copyIn(request modeltest.Request) string { return copyLine.FindStringSubmatch(request.Text)[1] }

// try has a lone reviewer make some calls, and gives all that it was then told. then runs while the copy still exists.
func (r *rig) try(calls func(dir string) []modeltest.Call, then func(dir string), args ...string) string {
	r.t.Helper()
	r.model.SetScript(func(request modeltest.Request) modeltest.Reply {
		if request.Turn == 0 {
			return modeltest.Reply{Calls: calls(copyIn(request))}
		}
		then(copyIn(request))
		return modeltest.Reply{Text: modeltest.Clean}
	})
	r.review(0, append(args, "--quick")...)
	requests := r.model.Take()
	if len(requests) != 2 {
		r.t.Fatalf("%d requests, want one before the calls and one after", len(requests))
	}
	return requests[1].Text
}

// processes lists the command lines of all that runs with the rig's home folder.
func (r *rig) processes() (lines []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, name := range environments {
		if env, _ := os.ReadFile(name); bytes.Contains(env, []byte("HOME="+r.Home+"\x00")) {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "cmdline"))
			lines = append(lines, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return lines
}
