package external

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"inquest/internal/model/agent"
	"inquest/internal/model/llm"
)

const (
	// minCached is the shortest prefix that providers cache, in tokens.
	minCached = 1024
	// patience is how long tasks wait for the first, so that one stuck run cannot hold up the panel.
	patience = 20 * time.Second
)

// briefing is the opening that tasks share. Agents put no cache mark inside their input, so it is their system prompt.
type briefing struct {
	text, file string
	warm       chan struct{} // closed once the provider's cache holds the text, or will not
	warmed     func()
	seed       atomic.Pointer[outcome] // the run that later ones fork
}

// forker is a driver whose runs share a cache only as forks of one saved session.
type forker interface {
	forget(p process, session string) process
}

// editor is a driver whose program would misread some text in a system prompt.
type editor interface {
	edit(briefing string) string
}

// brief gives the briefing for a task, and whether the task is the first to have it. The very first makes the copy.
func (a *Agent) brief(ctx context.Context, brief agent.Brief) (b *briefing, first bool, err error) {
	a.opening.Lock()
	defer a.opening.Unlock()
	if b := a.briefings[brief]; b != nil {
		return b, false, nil
	}
	if a.workspace == nil {
		if err := a.open(ctx); err != nil {
			return nil, false, err
		}
	}
	name := fmt.Sprintf("briefing-%d.md", len(a.briefings)+1)
	b = &briefing{file: a.workspace.path(name), warm: make(chan struct{})}
	b.text = strings.Join([]string{brief.System, a.workspace.copy.Guide(), brief.Text}, "\n")
	b.warmed = sync.OnceFunc(func() { close(b.warm) })
	if e, ok := a.program.driver.(editor); ok {
		b.text = e.edit(b.text)
	}
	if err := a.workspace.write(name, b.text); err != nil {
		return nil, false, err
	}
	a.briefings[brief] = b
	return b, true, nil
}

func (a *Agent) open(ctx context.Context) error {
	w, err := newWorkspace()
	if err != nil {
		return err
	}
	if err = w.copy.Write(ctx, a.job.Change); err == nil {
		a.base, err = a.program.driver.prepare(w.enter(a.program.process), w)
	}
	if err != nil {
		return errors.Join(err, w.Close())
	}
	a.workspace = w
	return nil
}

// warm lets the first task put the briefing in the provider's cache before the others set out.
func (a *Agent) warm(ctx context.Context, q question, first bool) {
	b := q.briefing
	_, forks := a.program.driver.(forker)
	signals := a.base.sign != nil
	switch {
	case llm.Tokens(len(b.text)) < minCached || !forks && !signals:
	case !first:
		select {
		case <-b.warm:
		case <-time.After(patience):
		case <-ctx.Done():
		}
	case forks && a.job.ReviewShare < 1: // with no share kept for verifiers, a briefing has just one task
		defer b.warmed()
		q.prompt, q.seeding = "Your task comes in the next message. For now use no tool, and answer only: Ready.", true
		seed, err := a.run(ctx, q)
		seed.finished = err == nil // without a seed the tasks only cost more, and each meets a real failure for itself
		b.seed.Store(&seed)
	}
}

// forget deletes the sessions that were saved as seeds.
func (a *Agent) forget() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
	defer cancel()
	f, forks := a.program.driver.(forker)
	for _, b := range a.briefings {
		if seed := b.seed.Load(); forks && seed != nil && seed.session != "" {
			if _, failed := f.forget(a.workspace.enter(a.program.process), seed.session).output(ctx); failed != nil {
				err = errors.Join(err, fmt.Errorf("deleting %s's session %s: %w", a.program.process.name, seed.session, failed))
			}
		}
	}
	return err
}
