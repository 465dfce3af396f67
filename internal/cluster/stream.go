package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// A body too long for one message lies in parts, under the subject that this header names.
const partsHeader = "Sidecrawl-Parts"

// errOvertaken reports that a subject's last message is not the one expected.
var errOvertaken = errors.New("another worker wrote first")

// stream is a JetStream stream whose messages are of one type.
//
// It is read by asking the stream's leader for the next message, and not through a
// consumer or a direct get: a replica may answer those, and may be behind. So what a read
// does not find was not there, which is what leases and the end of a crawl are judged by.
type stream[T any] struct {
	*broker
	handle jetstream.Stream
	prefix string // of every subject
	codec  codec.Codec[T]
}

// message has a Seq of 0 if there is none.
type message[T any] struct {
	Seq     uint64 `cbor:"1,keyasint"`
	Body    T      `cbor:"2,keyasint"`
	subject string
	parts   string // the subject of its parts, if it has any
}

func newStream[T any](b *broker, handle jetstream.Stream, prefix string) stream[T] {
	return stream[T]{b, handle, prefix, codec.New[T]()}
}

func (s stream[T]) state(ctx context.Context) (state jetstream.StreamState, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		info, err := s.handle.Info(ctx)
		if err == nil && info.Cluster != nil && info.Cluster.RaftGroup != "" && info.Cluster.Leader == "" {
			return errors.New("a stream has no leader") // and so a replica has answered
		}
		if err == nil {
			state = info.State
		}
		return err
	})
	return state, err
}

// last returns a subject's latest message.
func (s stream[T]) last(ctx context.Context, subject string) (message[T], error) {
	return s.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.handle.GetLastMsgForSubject(ctx, s.prefix+subject)
	})
}

// between yields the messages of a subject or wildcard that come after one place in the
// stream and no later than another.
func (s stream[T]) between(ctx context.Context, subject string, after, last uint64) iter.Seq2[message[T], error] {
	return func(yield func(message[T], error) bool) {
		for after < last {
			m, err := s.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
				return s.handle.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(s.prefix+subject))
			})
			if err == nil && (m.Seq == 0 || m.Seq > last) || !yield(m, err) || err != nil {
				return
			}
			after = m.Seq
		}
	}
}

func (s stream[T]) get(ctx context.Context, fetch func(context.Context) (*jetstream.RawStreamMsg, error)) (m message[T], err error) {
	var raw *jetstream.RawStreamMsg
	err = s.ask(ctx, func(ctx context.Context) (err error) {
		raw, err = fetch(ctx)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	if err != nil || raw == nil {
		return m, err
	}
	m.Seq = raw.Sequence
	m.subject = strings.TrimPrefix(raw.Subject, s.prefix)
	m.parts = raw.Header.Get(partsHeader)
	for i := 0; m.parts != ""; i++ {
		part, err := s.parts.last(ctx, m.parts+"."+strconv.Itoa(i))
		if err != nil {
			return m, err
		}
		raw.Data = append(raw.Data, part.Body...)
		if part.Seq == 0 {
			break
		}
	}
	if m.Body, err = s.codec.Decode(raw.Data); err != nil {
		return m, fmt.Errorf("message %d on %s is damaged: %w", raw.Sequence, raw.Subject, err)
	}
	return m, nil
}

// put appends a message at least once, and returns its place.
func (s stream[T]) put(ctx context.Context, subject string, body *T) (seq uint64, err error) {
	m, err := s.compose(ctx, subject, body)
	if err != nil {
		return 0, err
	}
	err = s.retry(ctx, func(ctx context.Context) error {
		ack, err := s.js.PublishMsg(ctx, m)
		if err == nil {
			seq = ack.Sequence
		}
		return err
	})
	return seq, err
}

// putAfter appends a message, once, if the subject's last is still at the place expected,
// or 0 for none. Otherwise it fails with errOvertaken.
func (s stream[T]) putAfter(ctx context.Context, subject string, body *T, expected uint64) (seq uint64, err error) {
	m, err := s.compose(ctx, subject, body)
	if err != nil {
		return 0, err
	}
	err = s.retry(ctx, func(ctx context.Context) error {
		ack, err := s.js.PublishMsg(ctx, m, jetstream.WithExpectLastSequencePerSubject(expected))
		if err == nil {
			seq = ack.Sequence
		}
		if refusal, ok := errors.AsType[*jetstream.APIError](err); !ok || refusal.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequence {
			return err
		}
		// What came first may be this very message, from a try whose answer was lost.
		next, err := s.handle.GetMsg(ctx, expected+1, jetstream.WithGetMsgSubject(m.Subject))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err == nil && bytes.Equal(next.Data, m.Data) && next.Header.Get(partsHeader) == m.Header.Get(partsHeader) {
			seq = next.Sequence
		}
		return err
	})
	if err == nil && seq == 0 {
		err = errOvertaken
	}
	return seq, err
}

func (s stream[T]) compose(ctx context.Context, subject string, body *T) (m *nats.Msg, err error) {
	const headerRoom = 1024
	m = nats.NewMsg(s.prefix + subject)
	most := int(s.js.Conn().MaxPayload()) - headerRoom
	m.Data, err = s.codec.Encode(body)
	if err != nil || len(m.Data) <= most {
		return m, err
	}
	name := rand.Text()
	for i, part := range slices.Collect(slices.Chunk(m.Data, most-headerRoom)) {
		if _, err := s.parts.put(ctx, name+"."+strconv.Itoa(i), &part); err != nil {
			return nil, err
		}
	}
	m.Header.Set(partsHeader, name)
	m.Data = nil
	return m, nil
}

// purge removes the messages of a subject or wildcard that come before a place, or all if that is 0.
func (s stream[T]) purge(ctx context.Context, subject string, before uint64) error {
	if before == 1 { // which NATS takes to mean all
		return nil
	}
	return s.retry(ctx, func(ctx context.Context) error {
		return s.handle.Purge(ctx, jetstream.WithPurgeSubject(s.prefix+subject), jetstream.WithPurgeSequence(before))
	})
}

// board is a copy of a stream that keeps only the last message of each subject.
type board[T any] struct {
	stream[T]
	latest map[string]message[T]
	read   uint64
}

// refresh reads what is new, and forgets what has expired.
func (b *board[T]) refresh(ctx context.Context) error {
	// The state comes first: what was gone by then has expired, or is replaced below.
	state, err := b.state(ctx)
	if err != nil {
		return err
	}
	if b.latest == nil {
		b.latest = map[string]message[T]{}
	}
	for subject, m := range b.latest {
		if m.Seq < state.FirstSeq {
			delete(b.latest, subject)
		}
	}
	for m, err := range b.between(ctx, ">", b.read, endless) {
		if err != nil {
			return err
		}
		b.latest[m.subject], b.read = m, m.Seq
		if m.Seq > state.LastSeq+state.Msgs { // others write faster than this reads
			break
		}
	}
	return nil
}

const endless = ^uint64(0)
