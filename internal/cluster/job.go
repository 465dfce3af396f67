package cluster

import "context"

// mostJobs is how many shards a worker catches up with, or takes snapshots of, at once.
const mostJobs = 8

// job is work on one shard that takes too long for a round. A nil one is over.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (m *Member) startJob(ctx context.Context, work func(context.Context) error) *job {
	ctx, cancel := context.WithCancel(ctx)
	j := &job{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(j.done)
		defer cancel()
		select {
		case m.slots <- struct{}{}:
			j.err = work(ctx)
			<-m.slots
		case <-ctx.Done():
			j.err = context.Cause(ctx)
		}
	}()
	return j
}

func (j *job) isOver() bool {
	if j == nil {
		return true
	}
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// abandon returns once the job has stopped.
func (j *job) abandon() {
	if j != nil {
		j.cancel()
		<-j.done
	}
}
