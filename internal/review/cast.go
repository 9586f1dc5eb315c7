package review

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"inquest/internal/finding"
	"inquest/internal/model/agent"
	"inquest/internal/model/agent/host"
	"inquest/internal/model/backend"
	"inquest/internal/model/budget"
	"inquest/internal/model/llm"
	"inquest/internal/setup/persona"
)

// Names that stand in place of a model's.
const (
	None = "none" // only the checks that need no model
	Auto = "auto" // as the verifier: a model of another family that is set up
)

const (
	hostWindow      = 200_000
	tokensPerDollar = 300_000 // makes a like limit in tokens where a price is unknown
)

// player is one model in one run.
type player struct {
	backend.Model
	agent agent.Agent // with the journal and masking around it
	bare  agent.Agent
}

// cast is the models of one run.
type cast struct {
	review *Review
	env    backend.Env
	run    string

	name     string  // of the reviewers' model; "" if there is none
	lead     *player // the reviewers' model; nil for None too
	verifier *player // nil unless the user chose one
	debaters []*player
	players  []*player // all of them, once each
	byName   map[string]*player
	failures map[string]error // of the models that could not be opened
	absent   []string         // the debaters that were named and could not be opened
	notices  []string

	limits   budget.Limits
	share    float64 // of them, for reviewers
	ledger   *budget.Ledger
	exchange *host.Exchange
	host     *host.Agent
}

func (r *Review) emptyCast() *cast {
	return &cast{
		review: r, env: backend.Env{Getenv: r.world.Getenv, Commands: r.Settings.Commands},
		name: r.Settings.Model, share: r.reviewShare(), byName: map[string]*player{}, failures: map[string]error{},
	}
}

func (r *Review) newCast(ctx context.Context) (*cast, error) {
	c := r.emptyCast()
	if stand := r.world.Stand; stand != nil {
		c.name, c.lead = stand.Name(), &player{Model: backend.Model{Name: stand.Name(), Window: hostWindow}, agent: stand}
		c.run, c.ledger = r.name(c.name), budget.New(c.limits)
		return c, nil
	}
	if c.name == "" && len(r.Change.Reviewable()) > 0 {
		c.name = c.env.Find(ctx, func(string) bool { return true })
	}
	c.run = cmp.Or(r.Request.Resume, r.name(c.name))
	if c.name != "" && !strings.EqualFold(c.name, None) {
		if err := c.engage(ctx); err != nil {
			return nil, err
		}
	}
	c.startAll()
	return c, nil
}

// startAll gives the models one budget, and makes their agents.
func (c *cast) startAll() {
	c.limits = c.review.limits(c.players)
	c.ledger = budget.New(c.limits)
	if loop := c.review.loop; loop != nil {
		c.ledger = cmp.Or(loop.ledger, c.ledger)
	}
	for _, p := range c.players {
		c.start(p)
	}
}

// engage opens every model that the run may need. Code goes to no second vendor unless the user asked for one.
func (c *cast) engage(ctx context.Context) (err error) {
	r := c.review
	if c.lead, err = c.open(ctx, c.name); err != nil {
		return err
	}
	c.name = c.lead.Name
	if err := c.engageDebaters(ctx); err != nil || r.Request.Mode == finding.Quick {
		return err
	}
	for _, p := range r.Personas.Sorted() {
		named := slices.ContainsFunc(r.Request.Personas, func(name string) bool { return persona.Canonical(name) == p.Name })
		if p.Model != "" && (named || r.Request.Personas == nil && !p.Disabled) {
			_, _ = c.open(ctx, p.Model) // a failure matters only if the persona is seated
		}
	}
	name := r.Settings.Verifier
	if strings.EqualFold(name, Auto) {
		if name = c.env.Find(ctx, func(other string) bool { return backend.Family(other) != backend.Family(c.name) }); name == "" {
			c.notices = append(c.notices, "No model of another family is set up, so "+c.name+" verifies.")
		}
	}
	if name != "" {
		c.verifier, err = c.open(ctx, name)
	}
	return err
}

func (c *cast) open(ctx context.Context, name string) (*player, error) {
	if c.byName[name] != nil || c.failures[name] != nil {
		return c.byName[name], c.failures[name]
	}
	model, err := c.describe(ctx, name)
	if err != nil {
		c.failures[name] = err
		return nil, err
	}
	if c.byName[model.Name] == nil {
		settings := c.review.Settings
		if own, ok := settings.Prices[strings.ToLower(model.Name)]; ok {
			model.Price = &llm.Price{Input: own.Input, Output: own.Output, CacheRead: own.CacheRead, CacheWrite: own.CacheWrite}
		}
		model.Window = cmp.Or(settings.ContextWindow, model.Window)
		c.byName[model.Name] = &player{Model: model}
		c.players = append(c.players, c.byName[model.Name])
	}
	c.byName[name] = c.byName[model.Name]
	return c.byName[name], nil
}

func (c *cast) describe(ctx context.Context, name string) (_ backend.Model, err error) {
	switch r := c.review; strings.ToLower(name) {
	case None:
		return backend.Model{}, errors.New("only --model can be none; for a review without verifiers, use --quick")
	case host.Name:
		if c.host == nil {
			if c.exchange, err = r.exchange(ctx, c.run); err != nil {
				return backend.Model{}, err
			}
			c.host = c.exchange.Agent(r.Change, r.redactor.String)
		}
		return backend.Model{Name: host.Name, Window: hostWindow, Start: func(backend.Job) agent.Agent { return c.host }}, nil
	}
	return c.env.Open(ctx, name)
}

// start makes a model's agent. The journal and the masking wrap every kind of agent here, once.
func (c *cast) start(p *player) {
	r := c.review
	p.bare = p.Start(backend.Job{Change: r.Change, Worktree: cmp.Or(r.world.Outer, r.repo.Root), Ledger: c.ledger, ReviewShare: c.share, Window: p.Window, Price: p.Price})
	if closer, ok := p.bare.(io.Closer); ok {
		r.closers = append(r.closers, closer)
	}
	p.agent = p.bare
	if p.Parallel > 0 && r.Settings.Concurrency == 0 {
		p.agent = agent.Limited(p.agent, p.Parallel)
	}
	p.agent = r.journal.Wrap(agent.Masked(p.agent, r.redactor.String), p.Identity, c.since())
}

// since is the time from which stored answers count. With --fresh that is the start of the run,
// which with a host agent may have been some rounds ago.
func (c *cast) since() time.Time {
	switch {
	case !c.review.Request.Fresh:
		return time.Time{}
	case c.exchange != nil:
		return c.exchange.Began()
	}
	return time.Now()
}

// playing gives the agent for a persona. It is nil if there is no model.
func (c *cast) playing(p persona.Persona) (agent.Agent, error) {
	if own := cmp.Or(c.byName[p.Model], c.lead); own != nil {
		return own.agent, c.failures[p.Model]
	}
	return nil, nil
}

// window is the smallest window among the models that share the briefings. A persona's own counts only if it has a seat.
func (c *cast) window(parts []part) int {
	readers := append([]*player{c.lead, c.verifier}, c.debaters...)
	for _, part := range parts {
		for _, seat := range part.seats {
			readers = append(readers, c.byName[seat.Model])
		}
	}
	window := cmp.Or(c.review.Settings.ContextWindow, hostWindow)
	for _, p := range readers {
		if p != nil {
			window = min(window, p.Window)
		}
	}
	return window
}

// afterwards gives what the agents have to tell the user, such as that another model answered.
func (c *cast) afterwards() []string {
	var notices []string
	for _, p := range c.players {
		if teller, ok := p.bare.(interface{ Notices() []string }); ok {
			for _, notice := range teller.Notices() {
				notices = append(notices, c.review.redactor.String(notice))
			}
		}
	}
	return notices
}

// reviewShare is the part of each budget that reviewers may use.
func (r *Review) reviewShare() float64 {
	if r.Request.Mode == finding.Quick {
		return 1
	}
	return budget.ReviewShare
}

func (r *Review) limits(players []*player) budget.Limits {
	limits := budget.Limits{Cost: cmp.Or(r.Settings.MaxCost, 10), Tokens: r.Settings.MaxTokens}
	if r.Request.Mode == finding.Ultra {
		limits.Cost = cmp.Or(r.Settings.MaxCost, 30)
	}
	for _, p := range players {
		if p.Price == nil {
			limits.Tokens = cmp.Or(limits.Tokens, max(1, int(min(limits.Cost, 1e6)*tokensPerDollar)))
		}
	}
	return limits
}
