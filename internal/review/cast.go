package review

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/model/agent"
	"inquest/internal/model/agent/host"
	"inquest/internal/model/backend"
	"inquest/internal/model/budget"
	"inquest/internal/model/llm"
	"inquest/internal/setup/persona"
)

// None is the model that runs only the checks that need no model.
const None = "none"

const (
	hostWindow      = 200_000
	tokensPerDollar = 300_000 // makes a like limit in tokens where a price is unknown
)

// cast is the models of one run, and their agents.
type cast struct {
	run           string
	name, billing string                   // of the reviewers' model
	models        map[string]backend.Model // by the name that the user gave
	agents        map[string]agent.Agent   // likewise
	reviewer      agent.Agent              // nil without a model
	verifier      agent.Agent
	window        int // the smallest
	limits        budget.Limits
	ledger        *budget.Ledger
	exchange      *host.Exchange
	host          *host.Agent
}

func (r *Review) newCast(ctx context.Context) (*cast, error) {
	c := &cast{models: map[string]backend.Model{}, agents: map[string]agent.Agent{}, window: cmp.Or(r.Settings.ContextWindow, hostWindow)}
	if stand := r.world.Stand; stand != nil {
		c.name, c.reviewer, c.verifier, c.ledger, c.run = stand.Name(), stand, stand, budget.New(c.limits), r.name(stand.Name())
		return c, nil
	}
	env, model := backend.Env{Getenv: r.world.Getenv, Commands: r.Settings.Commands}, r.Settings.Model
	if model == "" {
		model = env.Find(ctx, func(string) bool { return true })
	}
	c.name, c.run = model, cmp.Or(r.Request.Resume, r.name(model))
	for _, name := range r.modelsNamed(model) {
		if err := c.open(ctx, r, env, name); err != nil {
			return nil, err
		}
	}
	c.limits = r.limits(c.models)
	c.ledger = budget.New(c.limits)
	for name, m := range c.models {
		c.agents[name] = c.start(r, m)
	}
	if c.reviewer, c.verifier = c.agents[model], c.agents[cmp.Or(r.Settings.Verifier, model)]; c.reviewer != nil {
		c.name, c.billing = c.models[model].Name, c.models[model].Billing
	}
	return c, nil
}

// modelsNamed lists the reviewers' model, the verifiers', and any that the user's personas name.
func (r *Review) modelsNamed(model string) []string {
	if model == "" || strings.EqualFold(model, None) {
		return nil
	}
	names := []string{model}
	if r.Request.Mode != finding.Quick {
		names = append(names, cmp.Or(r.Settings.Verifier, model))
		for _, p := range r.Personas.Enabled() {
			names = append(names, cmp.Or(p.Model, model))
		}
	}
	return names
}

func (c *cast) open(ctx context.Context, r *Review, env backend.Env, name string) (err error) {
	m, opened := c.models[name]
	switch {
	case opened:
		return nil
	case strings.EqualFold(name, None):
		return errors.New("only --model can be none; for a review without verifiers, use --quick")
	case strings.EqualFold(name, host.Name):
		if c.exchange, err = r.exchange(ctx, c.run); err != nil {
			return err
		}
		c.host = c.exchange.Agent(r.Change, r.redactor.String)
		m = backend.Model{Name: host.Name, Window: hostWindow, Start: func(backend.Job) agent.Agent { return c.host }}
	default:
		if m, err = env.Open(ctx, name); err != nil {
			return err
		}
	}
	if own, ok := r.Settings.Prices[strings.ToLower(m.Name)]; ok {
		m.Price = &llm.Price{Input: own.Input, Output: own.Output, CacheRead: own.CacheRead, CacheWrite: own.CacheWrite}
	}
	m.Window = cmp.Or(r.Settings.ContextWindow, m.Window)
	c.models[name], c.window = m, min(c.window, m.Window)
	return nil
}

// start makes a model's agent. The journal and the masking wrap every kind of agent here, once.
func (c *cast) start(r *Review, m backend.Model) agent.Agent {
	a := m.Start(backend.Job{Change: r.Change, Ledger: c.ledger, ReviewShare: r.reviewShare(), Window: m.Window, Price: m.Price})
	if closer, ok := a.(io.Closer); ok {
		r.closers = append(r.closers, closer)
	}
	if m.Parallel > 0 && r.Settings.Concurrency == 0 {
		a = agent.Limited(a, m.Parallel)
	}
	return r.journal.Wrap(agent.Masked(a, r.redactor.String), r.Request.Fresh)
}

func (c *cast) playing(p persona.Persona) agent.Agent {
	if own := c.agents[p.Model]; own != nil {
		return own
	}
	return c.reviewer
}

// price gives the price of the model with this real name.
func (c *cast) price(name string) *llm.Price {
	for _, m := range c.models {
		if m.Name == name {
			return m.Price
		}
	}
	return nil
}

// reviewShare is the part of each budget that reviewers may use.
func (r *Review) reviewShare() float64 {
	if r.Request.Mode == finding.Quick {
		return 1
	}
	return budget.ReviewShare
}

func (r *Review) limits(models map[string]backend.Model) budget.Limits {
	limits := budget.Limits{Cost: cmp.Or(r.Settings.MaxCost, 10), Tokens: r.Settings.MaxTokens}
	if r.Request.Mode == finding.Ultra {
		limits.Cost = cmp.Or(r.Settings.MaxCost, 30)
	}
	for _, m := range models {
		if m.Price == nil {
			limits.Tokens = cmp.Or(limits.Tokens, max(1, int(min(limits.Cost, 1e6)*tokensPerDollar)))
		}
	}
	return limits
}
