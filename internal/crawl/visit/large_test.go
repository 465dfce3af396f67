package visit

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

func TestOnlyLargeBodiesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(make([]byte, largeBody+1))
		_ = w.Close()
		large := &fetcher.Exchange{Header: http.Header{"Content-Encoding": {"gzip"}}, Payload: packed.Bytes()}
		processors := newPool(new(config.Default()), nil)
		done := make(chan *processor, largeAtOnce+2)
		read := func(x *fetcher.Exchange, size int) {
			p := processors.take()
			if body, err := p.decode(x, 2*largeBody); err != nil || len(body) != size {
				t.Errorf("%d bytes of %d: %v", len(body), size, err)
			}
			done <- p
		}
		for range largeAtOnce + 1 {
			go read(large, largeBody+1)
		}
		synctest.Wait()
		read(&fetcher.Exchange{Payload: []byte("small")}, len("small"))
		if len(done) != largeAtOnce+1 {
			t.Fatalf("%d bodies were read at once, the small one among them", len(done))
		}
		processors.giveBack(<-done)
		synctest.Wait()
		if len(done) != largeAtOnce+1 {
			t.Error("the last large body got no turn")
		}
	})
}

func TestResultsWaitForTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newResults()
		newTask := func() *Task {
			return &Task{Ctx: t.Context(), Job: new(ledger.Job), records: bytes.NewBuffer(make([]byte, resultsBudget+1))}
		}
		first, admitted := newTask(), make(chan bool, 1)
		r.admit(first)
		go func() {
			r.admit(newTask())
			admitted <- true
		}()
		synctest.Wait()
		if len(admitted) > 0 {
			t.Fatal("two results, each over the budget, were admitted")
		}
		first.Release()
		<-admitted
	})
}
