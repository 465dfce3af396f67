package config

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
)

// ProxyURL returns the proxy, or nil if there is none.
func (n Network) ProxyURL() (*url.URL, error) {
	if n.Proxy == "" {
		return nil, nil
	}
	proxy, err := url.Parse(n.Proxy)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("must be a URL that starts with http://, https:// or socks5://") // err would show the password
	}
	return proxy, nil
}

// RootCAs returns the system's certificates and those of ca_file, or nil if there is no such file to add.
func (n Network) RootCAs() (*x509.CertPool, error) {
	if n.CAFile == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(n.CAFile)
	if err != nil {
		return nil, fmt.Errorf("network.ca_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("network.ca_file: %s holds no certificate in PEM form", n.CAFile)
	}
	return roots, nil
}
