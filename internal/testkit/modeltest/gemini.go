package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const geminiMethod = ":streamGenerateContent"

func readGemini(body gjson.Result) (string, int) {
	var said strings.Builder
	turns := 0
	for _, content := range append([]gjson.Result{body.Get("systemInstruction")}, body.Get("contents").Array()...) {
		if content.Get("role").Str == "model" {
			turns++
			continue
		}
		for _, part := range content.Get("parts").Array() {
			result := part.Get("functionResponse.response")
			said.WriteString(part.Get("text").Str + result.Get("output").Str + result.Get("error").Str + "\n")
		}
	}
	return said.String(), turns
}

// failGemini gives the delay in the body, since this API sends no Retry-After.
func failGemini(w http.ResponseWriter, reply Reply) {
	details := ""
	if reply.RetryAfter != "" {
		details = `{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"` + reply.RetryAfter + `s"}`
	}
	w.WriteHeader(reply.Status)
	fmt.Fprint(w, cmp.Or(reply.Body, fmt.Sprintf(`{"error":{"code":%d,"message":%s,"details":[%s]}}`, reply.Status, quote(reply.Text), details)))
}

// streamGemini repeats the running totals of usage in every chunk. Only the first call is signed.
func streamGemini(w io.Writer, reply Reply, input int) {
	const thoughts, signature = Output / 4, `,"thoughtSignature":"c2lnbmVk"` // "signed"
	parts := []string{`{"text":"Let me look.","thought":true}`}
	if reply.Text != "" {
		for _, half := range halves(reply.Text) {
			parts = append(parts, `{"text":`+half+`}`)
		}
	}
	for i, call := range reply.Calls {
		signed := map[int]string{0: signature}[i]
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"id":"call%d","name":%q,"args":%s}%s}`, i, call.Name, call.Arguments, signed))
	}
	for i, part := range parts {
		finish, written := "", (Output-thoughts)*(i+1)/len(parts)
		if i == len(parts)-1 && reply.Stop != "cut" {
			finish = `,"finishReason":` + quote(cmp.Or(map[string]string{"length": "MAX_TOKENS", "refusal": "SAFETY"}[reply.Stop], "STOP"))
		}
		fmt.Fprintf(w, `data: {"candidates":[{"index":0,"content":{"role":"model","parts":[%s]}%s}],"modelVersion":%q,"usageMetadata":`+
			`{"promptTokenCount":%d,"cachedContentTokenCount":%d,"thoughtsTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`+"\r\n\r\n",
			part, finish, reply.Model, input+CacheRead, CacheRead, thoughts, written, input+CacheRead+thoughts+written)
	}
}
