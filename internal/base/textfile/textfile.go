package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is the most text read from one file, after decompression.
const maxSize = 1 << 30

// Read returns a file's text, with "\n" for every line end. The file is UTF-8 unless a
// byte-order mark says otherwise, and gzip if its name ends in .gz.
func Read(path string) (string, error) {
	var text strings.Builder
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; name a file", path)
	case info.Mode().IsRegular(): // unlike a pipe it can be measured first, so that a refusal takes no memory
		size, err := copyText(io.Discard, path)
		if err != nil {
			return "", err
		}
		text.Grow(int(size))
	}
	if _, err := copyText(&text, path); err != nil {
		return "", err
	}
	if strings.Contains(text.String(), "\x00") {
		return "", fmt.Errorf("%s is not plain text (a workbook, an archive, or UTF-16 without its mark?); save it as UTF-8 text or CSV", path)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), nil
}

func copyText(w io.Writer, path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var src io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if src, err = gzip.NewReader(file); err != nil {
			return 0, fmt.Errorf("%s is named .gz, but is not gzip: %w", path, err)
		}
	}
	size, err = io.Copy(w, io.LimitReader(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	if size > maxSize {
		return 0, fmt.Errorf("%s holds more than 1 GiB of text; split it", path)
	}
	return size, nil
}
