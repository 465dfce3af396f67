// Package version names this build.
package version

// Number is the release that this source is, or is leading up to.
const Number = "0.1.0"
