package modeltest

import (
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// readResponses counts each unbroken run of the model's own items as one turn.
func readResponses(body gjson.Result) (string, int) {
	var said strings.Builder
	said.WriteString(plain(body.Get("instructions")))
	turns, speaking := 0, false
	for _, item := range body.Get("input").Array() {
		kind := item.Get("type").Str
		own := item.Get("role").Str == "assistant" || kind == "reasoning" || strings.HasSuffix(kind, "_call")
		switch {
		case own && !speaking:
			turns++
		case item.Get("output").Exists():
			said.WriteString(plain(item.Get("output")))
		case !own:
			said.WriteString(plain(item.Get("content")))
		}
		speaking = own
	}
	return said.String(), turns
}

func streamResponses(w io.Writer, reply Reply, input int) {
	event := func(kind, fields string) {
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",%s}\n\n", kind, fields)
	}
	response := func(kind, status, fields string) {
		event(kind, fmt.Sprintf(`"response":{"id":"resp","object":"response","model":%q,"status":%q,%s}`, reply.Model, status, fields))
	}
	var output []string
	// item streams an output item: its form is given an empty body at first, and the whole at last.
	item := func(id, form, empty, whole, delta, payload string) {
		at := fmt.Sprintf(`"output_index":%d`, len(output))
		event("output_item.added", fmt.Sprintf(`%s,"item":{"id":%q,%s:%s}`, at, id, form, empty))
		if payload != "" {
			for _, half := range halves(payload) {
				event(delta+".delta", fmt.Sprintf(`%s,"item_id":%q,"content_index":0,"delta":%s`, at, id, half))
			}
		}
		output = append(output, fmt.Sprintf(`{"id":%q,%s:%s}`, id, form, whole))
		event("output_item.done", at+`,"item":`+output[len(output)-1])
	}
	response("created", "in_progress", `"output":[]`)
	item("rs", `"type":"reasoning","summary":[],"encrypted_content"`, "null", `"signed"`, "", "")
	const message = `"type":"message","role":"assistant","content"`
	if reply.Stop == "refusal" {
		item("msg", message, "[]", `[{"type":"refusal","refusal":`+quote(reply.Text)+`}]`, "refusal", reply.Text)
	} else if reply.Text != "" {
		item("msg", message, "[]", `[{"type":"output_text","annotations":[],"text":`+quote(reply.Text)+`}]`, "output_text", reply.Text)
	}
	for i, call := range reply.Calls {
		form := fmt.Sprintf(`"type":"function_call","call_id":"call%d","name":%q,"arguments"`, i, call.Name)
		item(fmt.Sprint("fc", i), form, `""`, quote(call.Arguments), "function_call_arguments", call.Arguments)
	}
	end := fmt.Sprintf(`"output":[%s],"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d}`,
		strings.Join(output, ","), input+CacheRead, CacheRead, Output, Output/4, input+CacheRead+Output)
	switch reply.Stop {
	case "cut":
	case "length":
		response("incomplete", "incomplete", end+`,"incomplete_details":{"reason":"max_output_tokens"}`)
	default:
		response("completed", "completed", end)
	}
}
