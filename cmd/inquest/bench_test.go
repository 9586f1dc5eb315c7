//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"inquest/internal/testkit/gittest"
	"inquest/internal/testkit/modeltest"
)

// module is about 200 lines of Go, with the words that make secret rules run.
func module(n, revision int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "package part%d\n\n", n/20)
	for i := range 20 {
		fmt.Fprintf(&b, "// Lookup%[1]d_%[2]d finds the session for an access token.\n"+
			"func (s *Store) Lookup%[1]d_%[2]d(ctx context.Context, token string) (*Session, error) {\n"+
			"\tkey := cacheKey(token, %[3]d)\n\tsession, err := s.api.FetchSessionWithRetries(ctx, key)\n"+
			"\tif err != nil {\n\t\treturn nil, fmt.Errorf(\"step %[1]d.%[2]d: %%w\", err)\n\t}\n\treturn session, nil\n}\n\n", n, i, revision*(i%4/3))
	}
	return b.String()
}

// BenchmarkProgram times the built program from start to exit, on a 10-file change in a 500-file repository,
// with a model that answers at once. MB is the peak memory of the largest process.
func BenchmarkProgram(b *testing.B) {
	program := filepath.Join(b.TempDir(), "inquest")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	repo, base, change := gittest.New(b, "main"), gittest.Files{}, gittest.Files{}
	for n := range 500 {
		name := fmt.Sprintf("part%d/m%d.go", n/20, n)
		if base[name] = module(n, 0); n%50 == 0 {
			change[name] = module(n, 1)
		}
	}
	repo.Commit(base)
	repo.Branch("topic", change)
	server := modeltest.Start(modeltest.Confirming(modeltest.Findings(modeltest.Finding("high", "Wrong key", "part0/m0.go", "key := cacheKey(token, 1)"))))
	defer server.Close()
	repo.Env["ANTHROPIC_BASE_URL"], repo.Env["ANTHROPIC_API_KEY"] = server.URL, "dummy"

	for _, c := range []struct {
		name, args string
		code       int
	}{
		{"version", "--version", 0},
		{"quick", "review --fresh --quick", 1},
		{"panel", "review --fresh", 1},
		{"ultra", "review --fresh --ultra --yes --no-save", 1},
		{"again", "review", 1},
		{"show", "show", 0},
		{"host", "review --model host", 4},
	} {
		b.Run(c.name, func(b *testing.B) {
			var peak int64
			for b.Loop() {
				cmd := repo.Command(program, strings.Fields(c.args)...)
				if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.code {
					b.Fatalf("%s\n%s", cmd.ProcessState, out)
				}
				if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
					peak = max(peak, usage.Maxrss)
				}
				b.StopTimer()
				server.Take()
				if err := os.RemoveAll(repo.Path(".context")); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
			}
			if runtime.GOOS != "darwin" { // which counts bytes, not KiB
				peak <<= 10
			}
			b.ReportMetric(float64(peak)/1e6, "MB")
		})
	}
}
