package journal

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"inquest/internal/model/agent"
	"inquest/internal/text"
)

// Wrap makes an agent answer from the journal where it can, and records each new answer as it arrives.
// identity tells apart models of one name. Answers stored before since are replaced instead of used.
func (j *Journal) Wrap(inner agent.Agent, identity string, since time.Time) agent.Agent {
	return remembering{inner, j, identity, since}
}

type remembering struct {
	agent.Agent
	journal  *Journal
	identity string
	since    time.Time
}

func (r remembering) Do(ctx context.Context, task agent.Task) (agent.Replies, error) {
	name := filepath.Join("answers", text.Digest(r.Name(), r.identity, task.Key())+".json")
	if replies, ok := r.recall(name); ok && task.Check(replies) == nil {
		return replies, nil
	}
	replies, err := r.Agent.Do(ctx, task)
	if err == nil && task.Check(replies) == nil { // a failure is never stored as an answer
		data, _ := json.Marshal(replies) // strings always encode
		r.journal.write(name, data)
	}
	return replies, err
}

func (r remembering) recall(name string) (replies agent.Replies, ok bool) {
	if info, err := os.Stat(filepath.Join(r.journal.dir, name)); err != nil || info.ModTime().Before(r.since) {
		return nil, false
	}
	data, err := r.journal.read(name)
	if err != nil || json.Unmarshal(data, &replies) != nil {
		return nil, false
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Join(r.journal.dir, name), now, now) // only the order of pruning depends on it
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	r.journal.reused++
	return replies, true
}

// Reused counts the answers that came from the journal.
func (j *Journal) Reused() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.reused
}

// KeepUnusable saves replies that could not be read, for a person to look at, and gives their folder.
func (j *Journal) KeepUnusable(run, task string, replies agent.Replies) string {
	j.write(filepath.Join("unusable", run, task+".txt"), []byte(text.Visible(strings.Join(replies, "\n\n"))))
	return filepath.Join(j.dir, "unusable", run)
}
