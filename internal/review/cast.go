package review

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/model/agent"
	"inquest/internal/model/agent/host"
	"inquest/internal/model/agent/loop"
	"inquest/internal/model/budget"
	"inquest/internal/model/llm"
	"inquest/internal/model/tools"
	"inquest/internal/setup/persona"
)

// None is the model that runs only the checks that need no model.
const None = "none"

const (
	hostWindow      = 200_000
	tokensPerDollar = 300_000 // makes a like limit in tokens where a price is unknown
)

// cast is the agents of one run.
type cast struct {
	reviewer, verifier agent.Agent // nil without a model
	agents             map[string]agent.Agent
	prices             map[string]*llm.Price
	window             int // the smallest
	limits             budget.Limits
	ledger             *budget.Ledger
	exchange           *host.Exchange
	host               *host.Agent
}

func (r *Review) newCast(ctx context.Context, run, model string) (*cast, error) {
	c := &cast{agents: map[string]agent.Agent{}, prices: map[string]*llm.Price{}, window: cmp.Or(r.Settings.ContextWindow, hostWindow)}
	if r.world.Stand != nil {
		c.reviewer, c.verifier, c.ledger = r.world.Stand, r.world.Stand, budget.New(c.limits)
		return c, nil
	}
	var loops []*loop.Agent
	for _, name := range r.modelsNamed(model) {
		var inner agent.Agent
		var err error
		switch {
		case c.agents[name] != nil:
			continue
		case strings.EqualFold(name, None):
			return nil, errors.New("only --model can be none; for a review without verifiers, use --quick")
		case strings.EqualFold(name, host.Name):
			inner, err = c.addHost(ctx, r, run)
		default:
			var l *loop.Agent
			l, err = c.addAPI(r, name)
			inner, loops = l, append(loops, l)
		}
		if err != nil {
			return nil, err
		}
		c.agents[name] = r.journal.Wrap(agent.Masked(inner, r.redactor.String), r.Request.Fresh)
	}
	c.reviewer, c.verifier = c.agents[model], c.agents[cmp.Or(r.Settings.Verifier, model)]
	c.limits = r.limits(c.prices)
	c.ledger = budget.New(c.limits)
	for _, l := range loops {
		l.Ledger = c.ledger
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

func (c *cast) addHost(ctx context.Context, r *Review, run string) (_ agent.Agent, err error) {
	if c.exchange, err = r.exchange(ctx, run); err != nil {
		return nil, err
	}
	c.host = c.exchange.Agent(r.Change, r.redactor.String)
	return c.host, nil
}

func (c *cast) addAPI(r *Review, name string) (*loop.Agent, error) {
	model, err := r.world.Models.Connect(name)
	if err != nil {
		return nil, err
	}
	model.Window = cmp.Or(r.Settings.ContextWindow, model.Window)
	c.window, c.prices[name] = min(c.window, model.Window), model.Price
	return &loop.Agent{Model: model, Tools: tools.Box{Before: r.Change.Before, After: r.Change.After}, ReviewShare: r.reviewShare()}, nil
}

func (c *cast) playing(p persona.Persona) agent.Agent {
	if own := c.agents[p.Model]; own != nil {
		return own
	}
	return c.reviewer
}

// reviewShare is the part of each budget that reviewers may use.
func (r *Review) reviewShare() float64 {
	if r.Request.Mode == finding.Quick {
		return 1
	}
	return budget.ReviewShare
}

func (r *Review) limits(prices map[string]*llm.Price) budget.Limits {
	limits := budget.Limits{Cost: cmp.Or(r.Settings.MaxCost, 10), Tokens: r.Settings.MaxTokens}
	if r.Request.Mode == finding.Ultra {
		limits.Cost = cmp.Or(r.Settings.MaxCost, 30)
	}
	for _, price := range prices {
		if price == nil {
			limits.Tokens = cmp.Or(limits.Tokens, max(1, int(min(limits.Cost, 1e6)*tokensPerDollar)))
		}
	}
	return limits
}
