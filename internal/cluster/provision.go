package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/config"
)

const (
	usualReplicas = 3
	// mostUnasked is the most room that is reserved where an account requires a limit and the config has none.
	mostUnasked = 4 << 30
)

// JetStream's error codes, for which its client has no names.
const (
	accountIsFull       jetstream.ErrorCode = 10002
	tooManyStreams      jetstream.ErrorCode = 10027
	serverIsFull        jetstream.ErrorCode = 10047
	invalidStreamConfig jetstream.ErrorCode = 10052
	subjectsOverlap     jetstream.ErrorCode = 10065
	notClustered        jetstream.ErrorCode = 10074
	maxBytesRequired    jetstream.ErrorCode = 10113
	noSuchTier          jetstream.ErrorCode = 10120
	streamTooLarge      jetstream.ErrorCode = 10122
)

// provisioner finds or creates a crawl's streams. What the config leaves open it learns from
// JetStream's refusals: the server that a worker talks to may be a leaf node, and say nothing
// true about the one that stores the streams.
type provisioner struct {
	*broker
	config   *config.Cluster
	notify   func(format string, args ...any)
	replicas int
	room     int64 // for all the streams together; 0 for no limit
	failure  error // after which no further stream is tried
}

func newProvisioner(b *broker, c *config.Cluster, notify func(string, ...any)) *provisioner {
	return &provisioner{broker: b, config: c, notify: notify, replicas: cmp.Or(c.Replicas, usualReplicas), room: int64(c.MaxBytes)}
}

// openStream finds one of the crawl's streams, or creates it with these limits and so many
// hundredths of the room. A failure is left in p.
func openStream[T any](ctx context.Context, p *provisioner, kind string, share int64, limits jetstream.StreamConfig) stream[T] {
	prefix := "sidecrawl." + p.name + "." + kind + "."
	limits.Name = strings.Join([]string{"sidecrawl", p.name, kind}, "_")
	limits.Subjects = []string{prefix + ">"}
	var handle jetstream.Stream
	if p.failure == nil {
		p.failure = p.ask(ctx, func(ctx context.Context) (err error) {
			handle, err = p.open(ctx, limits, share)
			return p.explain(err)
		})
	}
	return newStream[T](p.broker, handle, prefix)
}

func (p *provisioner) open(ctx context.Context, limits jetstream.StreamConfig, share int64) (jetstream.Stream, error) {
	handle, err := p.js.Stream(ctx, limits.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return p.create(ctx, limits, share)
	}
	if err != nil {
		return nil, err
	}
	// A limit that has been raised in the config is raised in NATS. None is ever lowered.
	found := handle.CachedInfo().Config
	if wanted := int64(p.config.MaxBytes) / 100 * share; found.MaxBytes > 0 && found.MaxBytes < wanted {
		found.MaxBytes = wanted
		return p.js.UpdateStream(ctx, found)
	}
	return handle, nil
}

func (p *provisioner) create(ctx context.Context, limits jetstream.StreamConfig, share int64) (jetstream.Stream, error) {
	for {
		limits.Replicas = p.replicas
		if p.room > 0 {
			limits.MaxBytes = p.room / 100 * share
			limits.Discard = jetstream.DiscardNew // a full stream would otherwise drop its oldest messages
		}
		handle, err := p.js.CreateStream(ctx, limits)
		switch code := codeOf(err); {
		case (code == notClustered || code == noSuchTier) && p.config.Replicas == 0 && p.replicas > 1:
			p.replicas = 1
		case code == maxBytesRequired && p.room == 0:
			if err := p.chooseRoom(ctx); err != nil {
				return nil, err
			}
		default:
			return handle, err
		}
	}
}

// chooseRoom takes half of what the account may store, which leaves room for another crawl. It
// goes by the limits and not by what is free, so that workers who start together choose alike.
func (p *provisioner) chooseRoom(ctx context.Context) error {
	info, err := p.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	limits := info.Limits
	if tier, ok := info.Tiers[fmt.Sprint("R", p.replicas)]; ok {
		limits = tier.Limits
	}
	p.room = mostUnasked
	if limits.MaxStore > 0 {
		p.room = min(p.room, limits.MaxStore/2/int64(p.replicas))
	}
	if limits.StoreMaxStreamBytes > 0 {
		p.room = min(p.room, limits.StoreMaxStreamBytes/largestShare*100)
	}
	p.room = max(p.room, config.LeastClusterBytes)
	p.notify("This NATS account requires a limit on storage, so the crawl takes %s. When that is full it waits; cluster.max_bytes gives it more.",
		humanize.Bytes(uint64(p.room)))
	return nil
}

// explain adds the remedy to a refusal, and marks it final if waiting cannot help.
func (p *provisioner) explain(err error) error {
	final := func(remedy string) error {
		return finalError{fmt.Errorf("NATS refuses the crawl's streams: %w; %s", err, remedy)}
	}
	switch codeOf(err) {
	case notClustered, noSuchTier:
		return final("check cluster.replicas")
	case accountIsFull, serverIsFull, streamTooLarge:
		return final("lower cluster.max_bytes, or make room in NATS")
	case tooManyStreams:
		return final("a crawl needs seven")
	case subjectsOverlap, invalidStreamConfig:
		return final("check the account's other streams, and cluster.name")
	case jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return final("enable JetStream or, behind a leaf node, set cluster.domain")
	}
	if denial := p.js.Conn().LastError(); err != nil && errors.Is(denial, nats.ErrPermissionViolation) {
		err = denial // the request itself only timed out
		return final("the user must be allowed JetStream's API, its inbox, and the subjects sidecrawl.>")
	}
	if errors.Is(err, nats.ErrNoResponders) && time.Since(p.since) > complainAfter { // until then, a leaf node may be finding its hub
		return final("is JetStream enabled, and is cluster.domain right?")
	}
	return err
}

func codeOf(err error) jetstream.ErrorCode {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode
	}
	return 0
}
