//go:build simulator

package running

// HasSimulator tells that the suite may time its programs.
const HasSimulator = true
