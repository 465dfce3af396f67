// Package seeds turns a config's sources into seed URLs.
package seeds
