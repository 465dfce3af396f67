package warcscan

// window holds the decompressed bytes that have been read but not consumed.
type window struct {
	source *source
	buf    []byte
	pos    int
	base   int64   // how many bytes came before buf
	pieces []piece // that buf was filled from, oldest first
	stop   error   // why no more can be read, until resume
}

// piece says which offset in the file gave the bytes from at on.
type piece struct{ at, offset int64 }

func (w *window) rest() []byte { return w.buf[w.pos:] }

// has reads until n bytes are at hand, and reports whether they came.
func (w *window) has(n int) bool {
	for len(w.buf)-w.pos < n {
		if !w.fill() {
			return false
		}
	}
	return true
}

// fill reports whether it could try to read more.
func (w *window) fill() bool {
	if w.stop != nil {
		return false
	}
	if w.pos > len(w.buf)/2 {
		w.buf = append(w.buf[:0], w.rest()...)
		w.base += int64(w.pos)
		w.pos = 0
		w.forget()
	}
	p := piece{at: w.base + int64(len(w.buf))}
	w.buf, p.offset, w.stop = w.source.appendPiece(w.buf)
	w.pieces = append(w.pieces, p)
	return true
}

func (w *window) forget() {
	for len(w.pieces) > 1 && w.pieces[1].at <= w.base+int64(w.pos) {
		w.pieces = w.pieces[1:]
	}
}

// discard consumes n bytes without holding them, and reports whether they came.
func (w *window) discard(n int64) bool {
	for n > 0 && w.has(1) {
		step := min(n, int64(len(w.rest())))
		w.pos, n = w.pos+int(step), n-step
	}
	return n == 0
}

// resume returns what stopped the window, and lets it read on.
func (w *window) resume() (stop error) {
	stop, w.stop = w.stop, nil
	return stop
}

// offset returns where in the file the next byte came from.
func (w *window) offset() int64 {
	if !w.source.isGzip {
		return w.base + int64(w.pos)
	}
	w.forget()
	return w.pieces[0].offset
}
