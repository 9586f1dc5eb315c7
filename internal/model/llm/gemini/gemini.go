// Package gemini speaks the Gemini Developer API.
package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"strings"

	"google.golang.org/genai"

	"inquest/internal/model/llm"
)

// Client is an llm.Client for one model.
type Client struct {
	endpoint llm.Endpoint
	model    string
}

// New makes a client that takes nothing from the environment.
func New(endpoint llm.Endpoint, model string) *Client {
	log.SetOutput(io.Discard) // the SDK logs the errors that it returns, and would write over the progress display
	return &Client{endpoint, model}
}

// connect sets all that the SDK would otherwise look for. It seeks Google's default credentials only for Vertex.
func (c *Client) connect(ctx context.Context) (*genai.Client, error) {
	return genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: c.endpoint.Key, HTTPClient: c.endpoint.HTTP,
		HTTPOptions: genai.HTTPOptions{BaseURL: c.endpoint.URL, APIVersion: "v1beta"}, // v1 lacks some models
	})
}

// Send implements llm.Client.
func (c *Client) Send(ctx context.Context, request llm.Request) (llm.Reply, error) {
	client, err := c.connect(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	contents, err := contentsOf(request)
	if err != nil {
		return llm.Reply{}, err
	}
	var a accumulator
	for chunk, err := range client.Models.GenerateContentStream(ctx, c.model, contents, configOf(request)) {
		if err != nil {
			return c.fail(&a, err)
		}
		a.add(chunk)
		request.Started()
	}
	if !a.started {
		return llm.Reply{}, c.endpoint.Failure(nil)
	}
	return a.finish()
}

func (c *Client) fail(a *accumulator, err error) (llm.Reply, error) {
	rejected, isRejection := errors.AsType[genai.APIError](err)
	switch {
	case a.started && isRejection:
		return c.endpoint.Interruption(a.reply, rejected.Message)
	case a.started:
		return a.finish()
	case isRejection:
		return llm.Reply{}, c.endpoint.Rejection(rejected.Code, rejected.Message)
	case strings.Contains(err.Error(), "invalid stream chunk"): // it has no type of its own
		return llm.Reply{}, c.endpoint.Failure(nil)
	}
	return llm.Reply{}, c.endpoint.Failure(err)
}

func configOf(request llm.Request) *genai.GenerateContentConfig {
	var functions []*genai.FunctionDeclaration
	for _, tool := range request.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Schema})
	}
	return &genai.GenerateContentConfig{
		SystemInstruction:     genai.NewContentFromText(request.System, genai.RoleUser),
		Tools:                 []*genai.Tool{{FunctionDeclarations: functions}},
		AutomaticContinuation: new(false), // every request must go through the budget
	}
}

func contentsOf(request llm.Request) ([]*genai.Content, error) {
	contents := []*genai.Content{{Role: genai.RoleUser, Parts: []*genai.Part{{Text: request.Shared}, {Text: request.Task}}}}
	for _, turn := range request.Turns {
		said := &genai.Content{Role: genai.RoleModel}
		if turn.Reply.Native == nil {
			said.Parts = []*genai.Part{{Text: turn.Reply.Text}}
		} else if err := json.Unmarshal(turn.Reply.Native, &said.Parts); err != nil {
			return nil, err
		}
		contents = append(contents, said, &genai.Content{Role: genai.RoleUser, Parts: responseOf(turn)})
	}
	return contents, nil
}

// responseOf answers calls with results alone, so a note goes at the end of the last.
func responseOf(turn llm.Turn) []*genai.Part {
	if len(turn.Results) == 0 {
		return []*genai.Part{{Text: turn.Note}}
	}
	var parts []*genai.Part
	for i, result := range turn.Results {
		key := "output"
		if result.Failed {
			key = "error"
		}
		if i == len(turn.Results)-1 && turn.Note != "" {
			result.Text += "\n\n" + turn.Note
		}
		parts = append(parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{
			ID: result.CallID, Name: turn.Reply.Calls[i].Name, Response: map[string]any{key: result.Text},
		}})
	}
	return parts
}
