package simweb

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

// authority signs a certificate for whatever name a client asks for. Its key is new
// each time and never leaves memory.
type authority struct {
	root   *x509.Certificate
	key    *ecdsa.PrivateKey
	config *tls.Config
	issued sync.Map // of names to *tls.Certificate
}

func newAuthority() *authority {
	a := &authority{root: certificate("Simulated web")}
	a.root.IsCA = true
	a.root.BasicConstraintsValid = true
	a.root.KeyUsage = x509.KeyUsageCertSign
	// These fail only on bad arguments, and the arguments are constants.
	a.key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, _ := x509.CreateCertificate(rand.Reader, a.root, a.root, a.key.Public(), a.key)
	a.root, _ = x509.ParseCertificate(der)
	a.config = &tls.Config{GetCertificate: a.issue}
	return a
}

// certificate is valid on virtual clocks too, which start in 2000.
func certificate(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Unix(0, 0), NotAfter: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (a *authority) issue(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := hello.ServerName
	leaf := certificate("Simulated site")
	if local, ok := hello.Conn.LocalAddr().(*net.TCPAddr); ok && name == "" {
		name = local.IP.String()
		leaf.IPAddresses = []net.IP{local.IP}
	} else {
		leaf.DNSNames = []string{name}
	}
	stored, _ := a.issued.Load(name)
	if issued, ok := stored.(*tls.Certificate); ok {
		return issued, nil
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	issued := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.key}
	a.issued.Store(name, issued)
	return issued, nil
}

// RootPEM returns the certificate that a client must trust, for network.ca_file.
func (w *Web) RootPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: w.authority.root.Raw})
}

// TLS returns the config with which the web's sites speak TLS.
func (w *Web) TLS() *tls.Config { return w.authority.config }
