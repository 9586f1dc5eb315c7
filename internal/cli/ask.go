package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ask puts a question on the terminal and reads one line. Ctrl-C ends the wait.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(a.stderr, question)
	if a.typed == nil {
		a.typed = make(chan string)
		go func() {
			defer close(a.typed)
			for lines := bufio.NewScanner(a.stdin); lines.Scan(); {
				a.typed <- lines.Text()
			}
		}()
	}
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.stderr)
		return "", context.Cause(ctx)
	case line, open := <-a.typed:
		if !open {
			return "", io.EOF
		}
		return strings.TrimSpace(line), nil
	}
}

// choose asks until the answer begins one of the choices. No answer is the first.
func (a *app) choose(ctx context.Context, question string, choices ...string) (string, error) {
	for {
		answer, err := a.ask(ctx, question)
		for _, choice := range choices {
			if strings.HasPrefix(choice, strings.ToLower(answer)) {
				return choice, err
			}
		}
	}
}

// ignoreEOF takes the end of input for the user's wish to stop.
func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
