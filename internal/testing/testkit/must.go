package testkit

// Must returns value, and panics on an error. It is for a test's setting up, not for what it checks.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
