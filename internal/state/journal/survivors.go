package journal

import (
	"errors"
	"io"
	"iter"
)

// Survivors is [File.From] for the whole of a damaged journal. It yields each stretch of
// bytes that is no entry with an [ErrTorn], and goes on after it.
func (f *File) Survivors() iter.Seq2[Framed, error] {
	return func(yield func(Framed, error) bool) {
		for at := int64(0); at < f.size; {
			for e, err := range f.From(at) {
				if errors.Is(err, ErrTorn) {
					break
				}
				if !yield(e, err) || err != nil {
					return
				}
				at = e.End
			}
			if at == f.size {
				return
			}
			next, err := f.entryAfter(at)
			if err != nil {
				yield(Framed{}, err)
				return
			}
			if !yield(Framed{Offset: at, End: next}, ErrTorn) {
				return
			}
			at = next
		}
	}
}

// entryAfter returns the offset of the first whole entry after a broken one, or the file's size.
// The broken one's length is tried first, so that its content, which a site may have chosen,
// is searched only if nothing else is left.
func (f *File) entryAfter(broken int64) (int64, error) {
	if mark, err := f.MarkAt(broken); err == nil && f.isEntryAt(mark.End) {
		return mark.End, nil
	}
	// Every payload is a map of up to 23 fields, of which the first, number 1, is the time as text.
	const window, telltale = 1 << 20, len("\xa2\x01\x78")
	buffer := make([]byte, window+telltale)
	for start := broken + 1 + frameHeader; start < f.size; start += window {
		n, err := f.file.ReadAt(buffer, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		for i := 0; i < window && i+telltale <= n; i++ {
			isLikely := buffer[i]>>5 == 5 && buffer[i+1] == 1 && buffer[i+2]>>5 == 3
			if offset := start + int64(i) - frameHeader; isLikely && f.isEntryAt(offset) {
				return offset, nil
			}
		}
	}
	return f.size, nil
}

func (f *File) isEntryAt(offset int64) bool {
	if mark, err := f.MarkAt(offset); err != nil || mark.End > f.size {
		return false
	}
	_, err := f.At(offset)
	return err == nil
}
