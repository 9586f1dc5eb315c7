package llm

import (
	"errors"
	"slices"
	"sync"
)

// Optional remembers which of a request's optional fields a server has rejected. It is safe for concurrent use.
type Optional struct{ rejected sync.Map }

// Send calls send, which must ask allowed before it sets each optional field. If the server rejects the request
// and names one of those, Send tries again, and that field is never allowed again.
func (o *Optional) Send(send func(allowed func(field string) bool) (Reply, error)) (Reply, error) {
	for {
		var used []string
		reply, err := send(func(field string) bool {
			_, rejected := o.rejected.Load(field)
			if !rejected {
				used = append(used, field)
			}
			return !rejected
		})
		invalid, ok := errors.AsType[invalidError](err)
		named := slices.IndexFunc(used, func(field string) bool { return ok && invalid.says(field) })
		if named < 0 {
			return reply, err
		}
		o.rejected.Store(used[named], true)
	}
}
