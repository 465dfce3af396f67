// Package textfile reads the text files that people write: configs, seed lists,
// blocklists and tables of weights.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most text read from one file, after decompression.
const MaxSize = 1 << 30

// Read returns a file's text. It is UTF-8 unless a byte-order mark says otherwise,
// and gzip if its name ends in .gz.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var src io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if src, err = gzip.NewReader(file); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if n > MaxSize {
		return "", fmt.Errorf("%s holds more than 1 GiB of text; split it", path)
	}
	if strings.Contains(text.String(), "\x00") {
		return "", fmt.Errorf("%s is not plain text (a workbook, an archive, or UTF-16 without its mark?); save it as UTF-8 text or CSV", path)
	}
	return text.String(), nil
}
