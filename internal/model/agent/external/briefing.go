package external

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"inquest/internal/model/agent"
	"inquest/internal/model/llm"
)

// briefing is the opening that tasks share. Agents put no cache mark inside their input, so it is their system prompt.
type briefing struct {
	text, file string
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

// brief gives the briefing for a task. The very first makes the copy.
func (a *Agent) brief(ctx context.Context, brief agent.Brief) (*briefing, error) {
	a.opening.Lock()
	defer a.opening.Unlock()
	if b := a.briefings[brief]; b != nil {
		return b, nil
	}
	if a.workspace == nil {
		if err := a.open(ctx); err != nil {
			return nil, err
		}
	}
	name := fmt.Sprintf("briefing-%d.md", len(a.briefings)+1)
	b := &briefing{file: a.workspace.path(name)}
	b.text = strings.Join([]string{brief.System, a.workspace.copy.Guide(), brief.Text}, "\n")
	if e, ok := a.program.driver.(editor); ok {
		b.text = e.edit(b.text)
	}
	if err := a.workspace.write(name, b.text); err != nil {
		return nil, err
	}
	a.briefings[brief] = b
	return b, nil
}

func (a *Agent) open(ctx context.Context) error {
	w, err := newWorkspace()
	if err != nil {
		return err
	}
	w.worktree = a.job.Worktree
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
// It gives what that task must call when its reply begins.
func (a *Agent) warm(ctx context.Context, q question) (begun func()) {
	_, forks := a.program.driver.(forker)
	if !forks && a.base.sign == nil { // there is no telling when a reply has begun
		return func() {}
	}
	passage := a.gate.Enter(ctx, q.briefing.file, llm.Tokens(len(q.briefing.text)))
	if passage.First && forks && a.job.ReviewShare < 1 { // with no share kept for verifiers, a briefing has just one task
		defer passage.Open()
		q.prompt, q.seeding, q.begun = "Your task comes in the next message. For now use no tool, and answer only: Ready.", true, func() {}
		seed, err := a.run(ctx, q)
		seed.finished = err == nil // without a seed the tasks only cost more, and each meets a real failure for itself
		q.briefing.seed.Store(&seed)
	}
	return passage.Open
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
