package external

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// FuzzEvents checks that only an agent's closing event makes an answer, that chatter between the events changes
// nothing, and that no output gives tokens back to the budget.
func FuzzEvents(f *testing.F) {
	f.Add(`{"type":"result","subtype":"success","result":"good","total_cost_usd":-1,"modelUsage":{"a":{},"b":{}},"usage":{"input_tokens":-1}}`)
	f.Add(`{"type":"item.completed","item":{"type":"agent_message","text":"good"}}` + "\n" + `{"type":"turn.completed","usage":{"input_tokens":9}}`)
	f.Add(`{"type":"message","role":"assistant","content":"good"}` + "\n" + `{"type":"result","status":"success","stats":{"input_tokens":1,"cached":2}}`)
	f.Fuzz(func(t *testing.T, output string) {
		for d, closing := range map[driver]string{claude{}: "result", &codex{}: "turn.completed", &gemini{}: "result"} {
			o := d.read(exit{stdout: output}, question{})
			if min(o.tokens.Input, o.tokens.Output, o.tokens.CacheRead, o.tokens.CacheWrite) < 0 || o.cost < 0 {
				t.Errorf("%T spent %+v and $%g", d, o.tokens, o.cost)
			}
			noisy := d.read(exit{stdout: strings.ReplaceAll("\n"+output, "\n", "\r\nwarning: {\"type\":\"result\"}\n")}, question{})
			if diff := cmp.Diff(o, noisy, cmp.AllowUnexported(outcome{})); diff != "" {
				t.Errorf("%T: %s", d, diff)
			}
			cut := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
				for kind := range events(line) {
					return kind == closing
				}
				return false
			})
			if new(Program).failure(d.read(exit{stdout: strings.Join(cut, "\n")}, question{}), exit{}) == nil {
				t.Errorf("%T answered without its closing event", d)
			}
		}
	})
}
