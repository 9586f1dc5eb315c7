package agent

import (
	"context"

	"inquest/internal/text"
)

// Masked passes everything that comes back from an agent through mask, errors included.
func Masked(inner Agent, mask func(string) string) Agent { return masked{inner, mask} }

type masked struct {
	Agent
	mask func(string) string
}

func (m masked) Do(ctx context.Context, task Task) (Replies, error) {
	raw, err := m.Agent.Do(ctx, task)
	replies := make(Replies, len(raw))
	for i, reply := range raw {
		replies[i] = m.mask(reply)
	}
	if err != nil {
		err = maskedError{text.Line(m.mask(err.Error())), err}
	}
	return replies, err
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }
