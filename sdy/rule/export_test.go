package rule

// Listed returns the names of the ops that have an entry of their own.
func Listed() map[string]bool {
	names := map[string]bool{}
	for name := range builtIn() {
		names[name] = true
	}
	return names
}
