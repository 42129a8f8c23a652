// Package must is for the tests' own plumbing, which is not expected to fail.
package must

// Get returns a value, or panics with the error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics with an error, if there is one.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
