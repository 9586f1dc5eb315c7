package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"inquest/internal/text"
)

// Endpoint is where a client sends its requests.
type Endpoint struct {
	URL, Key                 string
	URLVariable, KeyVariable string // what the user sets to change them
	HTTP                     *http.Client
}

// FatalError is a failure that every further request to the same model would meet too.
type FatalError struct{ Message string }

func (e *FatalError) Error() string { return e.Message }

// Rejection explains an HTTP error from the API, with the way on.
func (e Endpoint) Rejection(status int, message string) error {
	said := fmt.Sprintf("%d %s", status, text.Clip(text.Line(cmp.Or(message, http.StatusText(status))), 300))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &FatalError{fmt.Sprintf("the API refused the key (%s); check %s", said, e.KeyVariable)}
	case status == http.StatusPaymentRequired || outOfCredit(message):
		return &FatalError{fmt.Sprintf("the account has no credit left (%s); add some, or choose another --model", said)}
	case status == http.StatusNotFound:
		return &FatalError{fmt.Sprintf("the API does not know this model or address (%s); check --model and %s", said, e.URLVariable)}
	case transient(status):
		return fmt.Errorf("the API is busy or failing (%s); run the same command later to resume", said)
	case status == http.StatusRequestEntityTooLarge || containsAny(message, "too long", "context length", "context size", "context window"):
		return fmt.Errorf("the request is too large for the model (%s); set context_window to its real size", said)
	}
	return fmt.Errorf("the API rejected the request (%s)", said)
}

// Failure explains a request that got no reply from the API.
func (e Endpoint) Failure(err error) error {
	if fatal, ok := errors.AsType[*FatalError](err); ok {
		return fatal
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return &FatalError{fmt.Sprintf("cannot reach the API (%v); check the network and %s", op.Err, e.URLVariable)}
	}
	if err == nil {
		return &FatalError{"the server's reply is not a stream from a model; check " + e.URLVariable}
	}
	return fmt.Errorf("the request failed: %w; run the same command to resume", err)
}

func transient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

func outOfCredit(message string) bool {
	return containsAny(message, "insufficient_quota", "exceeded your current quota", "credit balance", "spend_limit_reached")
}

func containsAny(s string, signs ...string) bool {
	s = strings.ToLower(s)
	for _, sign := range signs {
		if strings.Contains(s, sign) {
			return true
		}
	}
	return false
}
