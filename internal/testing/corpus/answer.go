package corpus

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// answer is what a program said to one request.
type answer struct {
	Status int
	Header http.Header
	Body   []byte
}

func ask(program http.Handler, target string) *answer {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	r.Host = Host
	w := httptest.NewRecorder()
	program.ServeHTTP(w, r)
	return &answer{w.Code, w.Header(), w.Body.Bytes()}
}

func (a *answer) replay(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.Header)
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body) // the client may have left
}

// KeepAnswers starts from the answers that an earlier run left in a file, and leaves all there
// when the test ends. Trying a change of the rules then costs only the URLs that it newly asks for.
func (s *Site) KeepAnswers(tb testing.TB, file string) {
	tb.Helper()
	kept, err := os.ReadFile(file)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(kept)).Decode(&s.answers)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		var all bytes.Buffer
		err := gob.NewEncoder(&all).Encode(s.answers)
		if err == nil {
			err = os.WriteFile(file, all.Bytes(), 0o666)
		}
		if err != nil {
			tb.Error(err)
		}
	})
}
