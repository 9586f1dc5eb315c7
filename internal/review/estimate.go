package review

import (
	"cmp"

	"inquest/internal/finding"
	"inquest/internal/model/agent"
	"inquest/internal/model/agent/loop"
	"inquest/internal/model/llm"
	"inquest/internal/model/tools"
)

// Estimate is what a plan may spend if the journal has none of its answers. Low is for reviewers that read nothing
// and find nothing. High is for tasks that each read a good deal, with every verifier busy.
type Estimate struct {
	Low       Spend   `json:"low"`
	High      Spend   `json:"high"`
	MaxCost   float64 `json:"max_cost_usd"`
	MaxTokens int     `json:"max_tokens,omitempty"`
}

// Spend is an amount of tokens, and its cost if that is known.
type Spend struct {
	Tokens int      `json:"tokens"`
	Cost   *float64 `json:"cost_usd"`
}

// UnacceptedError refuses a review that has to ask first, where nobody can be asked.
type UnacceptedError struct{ Estimate string }

func (e *UnacceptedError) Error() string {
	return "an ultra review asks first, and there is no terminal; add --yes to accept this estimate: " + e.Estimate
}

// What the high estimate assumes of each task.
const (
	readingTurns  = 4
	tokensPerTurn = 3000
	verifyPrompt  = 1000
)

// Estimate prices the plan.
func (p *Plan) Estimate() Estimate {
	e := Estimate{Low: Spend{Cost: new(0.0)}, High: Spend{Cost: new(0.0)}, MaxCost: p.cast.limits.Cost, MaxTokens: p.cast.limits.Tokens}
	if !p.Asks() {
		return e
	}
	for _, part := range p.parts {
		prefix := llm.Request{Tools: tools.Definitions(), System: part.Brief.System, Shared: part.Brief.Text}.PrefixSize()
		cached := map[string]bool{}
		add := func(a agent.Agent, prompt int, always bool) {
			first := finding.Tokens{Input: prompt, CacheWrite: prefix, Output: loop.ExpectedOutput / 3}
			if cached[a.Name()] {
				first.CacheRead, first.CacheWrite = prefix, 0
			}
			cached[a.Name()] = true
			var price *llm.Price
			if player := p.cast.byName[a.Name()]; player != nil {
				price = player.Price
			}
			if always {
				e.Low.add(first, price)
			}
			e.High.add(first, price)
			for turn := range readingTurns {
				e.High.add(finding.Tokens{CacheRead: prefix + prompt + turn*tokensPerTurn, CacheWrite: tokensPerTurn, Output: first.Output}, price)
			}
		}
		for _, seat := range part.seats {
			add(seat.Agent, llm.Tokens(len(seat.Task(part.Brief, "").Body)), true)
		}
		for range p.verifierSlots(part) {
			add(cmp.Or(p.cast.verifier, p.cast.lead).agent, verifyPrompt, false)
			if p.review.Request.Prove {
				add(p.cast.lead.agent, verifyPrompt, false)
			}
		}
	}
	return e
}

func (s *Spend) add(tokens finding.Tokens, price *llm.Price) {
	s.Tokens += tokens.Prompt() + tokens.Output
	if price == nil {
		s.Cost = nil
	} else if s.Cost != nil {
		*s.Cost += price.Of(tokens)
	}
}
