// Package compat speaks Chat Completions, as OpenAI-compatible servers offer it.
package compat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"inquest/internal/finding"
	"inquest/internal/model/llm"
)

// Client is an llm.Client for one model.
type Client struct {
	completions sdk.ChatCompletionService
	endpoint    llm.Endpoint
	model       string
}

// New makes a client that takes nothing from the environment. The SDK's whole client would send the user's
// OpenAI key and organisation to this server.
func New(endpoint llm.Endpoint, model string) *Client {
	options := []option.RequestOption{option.WithBaseURL(endpoint.URL), option.WithHTTPClient(endpoint.HTTP), option.WithMaxRetries(0)}
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	return &Client{sdk.NewChatCompletionService(options...), endpoint, model}
}

// Send implements llm.Client.
func (c *Client) Send(ctx context.Context, request llm.Request) (llm.Reply, error) {
	stream := c.completions.NewStreaming(ctx, c.params(request))
	defer stream.Close()
	var a accumulator
	for stream.Next() {
		a.add(stream.Current())
		request.Started()
	}
	if a.started {
		return a.reply(), checkWhole(request, a.tokens)
	}
	if rejected, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return llm.Reply{}, c.endpoint.Rejection(rejected.StatusCode, rejected.Message)
	}
	return llm.Reply{}, c.endpoint.Failure(stream.Err())
}

// checkWhole catches a local server that silently drops what does not fit its window.
// No tokeniser is so much tighter than the estimate.
func checkWhole(request llm.Request, counted finding.Tokens) error {
	if read := counted.Prompt(); read >= 1000 && read*5 < request.Size()*2 {
		return &llm.FatalError{Message: fmt.Sprintf(
			"the server read only %d of about %d tokens; raise its context length, or set context_window to match it", read, request.Size())}
	}
	return nil
}

// params sets no optional field, since servers differ in which they reject.
func (c *Client) params(request llm.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:         c.model,
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
		Messages: []sdk.ChatCompletionMessageParamUnion{
			sdk.SystemMessage(request.System), sdk.UserMessage(request.Shared + "\n" + request.Task),
		},
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": tool.Schema})
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	for _, turn := range request.Turns {
		params.Messages = append(params.Messages, assistantMessage(turn.Reply))
		for _, result := range turn.Results {
			params.Messages = append(params.Messages, sdk.ToolMessage(result.Text, result.CallID))
		}
		if turn.Note != "" {
			params.Messages = append(params.Messages, sdk.UserMessage(turn.Note))
		}
	}
	return params
}

func assistantMessage(reply llm.Reply) sdk.ChatCompletionMessageParamUnion {
	message := sdk.AssistantMessage(reply.Text)
	for _, call := range reply.Calls {
		message.OfAssistant.ToolCalls = append(message.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(call.Arguments)},
			},
		})
	}
	return message
}

// accumulator joins the chunks of a stream. The SDK's own drops chunks whose IDs differ and adds up
// running totals of usage, and compatible servers send both.
type accumulator struct {
	started bool
	text    []byte
	calls   []llm.Call
	slots   map[int64]int // where in calls each of the stream's indexes is
	finish  string
	refused bool
	tokens  finding.Tokens
}

func (a *accumulator) add(chunk sdk.ChatCompletionChunk) {
	if !a.started {
		a.started, a.slots = true, map[int64]int{}
	}
	if usage := chunk.Usage; usage.PromptTokens > 0 {
		read, written := int(usage.PromptTokensDetails.CachedTokens), int(usage.PromptTokensDetails.CacheWriteTokens)
		a.tokens = finding.Tokens{
			Input: max(0, int(usage.PromptTokens)-read-written), CacheRead: read, CacheWrite: written, Output: int(usage.CompletionTokens),
		}
	}
	for _, choice := range chunk.Choices {
		a.text = append(a.text, choice.Delta.Content+choice.Delta.Refusal...)
		a.refused = a.refused || choice.Delta.Refusal != ""
		a.finish = cmp.Or(choice.FinishReason, a.finish)
		for _, delta := range choice.Delta.ToolCalls {
			slot, known := a.slots[delta.Index]
			if !known || delta.ID != "" && delta.ID != a.calls[slot].ID {
				slot = len(a.calls)
				a.slots[delta.Index] = slot
				a.calls = append(a.calls, llm.Call{ID: cmp.Or(delta.ID, fmt.Sprintf("call_%d", slot)), Arguments: json.RawMessage{}})
			}
			call := &a.calls[slot]
			call.Name = cmp.Or(call.Name, delta.Function.Name)
			call.Arguments = append(call.Arguments, delta.Function.Arguments...)
		}
	}
}

func (a *accumulator) reply() llm.Reply {
	r := llm.Reply{Text: string(a.text), Calls: a.calls, Tokens: a.tokens, Stop: llm.Finished}
	switch {
	case a.refused || a.finish == "content_filter":
		r.Stop = llm.Refused
	case a.finish == "length":
		r.Stop = llm.Length
	case a.finish == "" || a.finish == "error":
		r.Stop = llm.Broken
	}
	return r
}
