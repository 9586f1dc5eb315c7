// Package compat speaks Chat Completions, as OpenAI-compatible servers offer it.
package compat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"

	"inquest/internal/finding"
	"inquest/internal/model/llm"
)

// Client is an llm.Client for one model.
type Client struct {
	completions sdk.ChatCompletionService
	endpoint    llm.Endpoint
	model       string
	optional    llm.Optional
}

// New makes a client that takes nothing from the environment. The SDK's whole client would send the user's
// OpenAI key and organisation to this server.
func New(endpoint llm.Endpoint, model string) *Client {
	options := []option.RequestOption{option.WithBaseURL(endpoint.URL), option.WithHTTPClient(endpoint.HTTP), option.WithMaxRetries(0)}
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	return &Client{completions: sdk.NewChatCompletionService(options...), endpoint: endpoint, model: model}
}

// Send implements llm.Client.
func (c *Client) Send(ctx context.Context, request llm.Request) (llm.Reply, error) {
	return c.optional.Send(func(allowed func(string) bool) (llm.Reply, error) { return c.send(ctx, request, allowed) })
}

func (c *Client) send(ctx context.Context, request llm.Request, allowed func(field string) bool) (llm.Reply, error) {
	stream := c.completions.NewStreaming(ctx, c.params(request, allowed))
	defer stream.Close()
	var a accumulator
	for stream.Next() {
		a.add(stream.Current())
		request.Started()
	}
	if failed, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return c.endpoint.Interruption(a.reply(), string(failed.Event.Data))
	}
	if a.started {
		return a.reply(), request.CheckWhole(a.tokens)
	}
	if rejected, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		body, _ := io.ReadAll(rejected.Response.Body) // it is in memory
		return llm.Reply{}, c.endpoint.Rejection(rejected.StatusCode, string(body))
	}
	return llm.Reply{}, c.endpoint.Failure(stream.Err())
}

// params asks for usage and sets no other optional field, since servers differ in which they reject.
func (c *Client) params(request llm.Request, allowed func(field string) bool) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model: c.model,
		Messages: []sdk.ChatCompletionMessageParamUnion{
			sdk.SystemMessage(request.System), sdk.UserMessage(request.Shared + "\n" + request.Task),
		},
	}
	if allowed("stream_options") {
		params.StreamOptions.IncludeUsage = sdk.Bool(true)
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
	model   string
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
		cache := usage.PromptTokensDetails
		a.tokens = llm.SplitUsage(usage.PromptTokens, cache.CachedTokens, cache.CacheWriteTokens, usage.CompletionTokens)
	}
	a.model = cmp.Or(chunk.Model, a.model)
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
	r := llm.Reply{Text: string(a.text), Calls: a.calls, Tokens: a.tokens, Model: a.model, Stop: llm.Finished}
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
