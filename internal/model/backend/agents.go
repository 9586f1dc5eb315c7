package backend

// agents are the installed programs that can play a model.
func agents() []vendor { return nil }
