package backend

import (
	"cmp"
	"strings"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"inquest/internal/model/llm"
)

// describe fills in a model's window and price from the catalogue, where it is listed.
// Its provider is found by the catalogue's ID for it, or by its API's address.
func describe(model *Model, id, providerID, address string) {
	for _, provider := range embedded.GetAll() {
		if string(provider.ID) != providerID && (address == "" || strings.TrimSuffix(provider.APIEndpoint, "/") != address) {
			continue
		}
		for _, listed := range provider.Models {
			// An alias such as claude-haiku-4-5 is listed under its dated name.
			if listed.ID == id || strings.HasPrefix(listed.ID, id+"-20") {
				model.Window, model.Price = cmp.Or(int(listed.ContextWindow), model.Window), price(listed)
				return
			}
		}
	}
}

// price reads the catalogue's two cache fields by their size, since their meaning varies by model:
// a write costs more than plain input, and a read less. Some merely repeat the price of output.
func price(listed catwalk.Model) *llm.Price {
	if listed.CostPer1MIn == 0 {
		return nil
	}
	p := &llm.Price{Input: listed.CostPer1MIn, CacheRead: listed.CostPer1MIn, CacheWrite: listed.CostPer1MIn, Output: listed.CostPer1MOut}
	for _, cached := range []float64{listed.CostPer1MInCached, listed.CostPer1MOutCached} {
		if cached > 0 && cached != listed.CostPer1MOut {
			p.CacheRead, p.CacheWrite = min(p.CacheRead, cached), max(p.CacheWrite, cached)
		}
	}
	return p
}
