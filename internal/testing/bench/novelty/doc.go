// Package novelty measures the novelty command against a large local index.
package novelty
