package config

import _ "embed"

//go:embed template.toml
var template string

// Template returns a commented config that needs only a contact.
func Template() string { return template }
