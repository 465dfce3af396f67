package wacz

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/version"
)

// container is the ZIP file and the manifest of what is in it.
type container struct {
	zip       *zip.Writer
	created   time.Time
	resources []resource
}

type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

// Write counts.
func (r *resource) Write(p []byte) (int, error) {
	r.Bytes += int64(len(p))
	return len(p), nil
}

// add writes one member. Those that are read by ranges must use [zip.Store].
func (c *container) add(name string, method uint16, fill func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: method, Modified: c.created}
	header.SetMode(0o644)
	member, err := c.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	r := resource{Name: strings.ToLower(path.Base(name)), Path: name}
	hash := sha256.New()
	err = fill(io.MultiWriter(member, hash, &r))
	r.Hash = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	c.resources = append(c.resources, r)
	return err
}

// close writes the manifest and its digest.
func (c *container) close(options Options) error {
	type metadata struct { // where wabac.js looks
		Title       string `json:"title,omitempty"`
		Description string `json:"desc,omitempty"`
	}
	manifest := struct {
		Profile     string     `json:"profile"`
		Version     string     `json:"wacz_version"`
		Title       string     `json:"title,omitempty"`
		Description string     `json:"description,omitempty"`
		Metadata    metadata   `json:"metadata,omitzero"`
		Created     time.Time  `json:"created"`
		Software    string     `json:"software"`
		Resources   []resource `json:"resources"`
	}{"data-package", "1.1.1", options.Title, options.Description, metadata{options.Title, options.Description}, c.created, "sidecrawl " + version.Number, c.resources}
	if err := c.add("datapackage.json", zip.Deflate, asJSON(manifest)); err != nil {
		return err
	}
	last := c.resources[len(c.resources)-1]
	digest := map[string]string{"path": last.Path, "hash": last.Hash}
	return errors.Join(c.add("datapackage-digest.json", zip.Deflate, asJSON(digest)), c.zip.Close())
}

func asJSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}
