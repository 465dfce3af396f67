// Package scope decides, from a URL alone, whether the operator allows it. It owns the
// config's rules ([Scope]) and the language in which an operator names hosts, URLs and
// addresses ([Targets]).
package scope
