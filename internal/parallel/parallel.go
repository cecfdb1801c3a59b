// Package parallel spreads numbered tasks over threads.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/overfit/overfit/split"
)

// Run calls do for every task from 0 to tasks-1, and returns the state that
// start made for each thread. Which thread takes a task is left to chance, so
// the caller merges the states in a way that does not depend on it. Run stops
// between tasks on an error or when the context ends, and turns a panic into an
// error.
func Run[State any](ctx context.Context, work split.Work, tasks int64, start func() State, do func(state State, task int64) error) ([]State, error) {
	threads := work.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	states := make([]State, max(1, min(int64(threads), tasks)))
	var taken, finished atomic.Int64
	var reporting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for i := range states {
		group.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("internal fault: %v", fault)
				}
			}()
			states[i] = start()
			for ctx.Err() == nil {
				task := taken.Add(1) - 1
				if task >= tasks {
					return nil
				}
				if err := do(states[i], task); err != nil {
					return err
				}
				if work.Progress != nil {
					reporting.Lock()
					work.Progress(finished.Add(1), tasks)
					reporting.Unlock()
				}
			}
			return ctx.Err()
		})
	}
	return states, group.Wait()
}

// Each is [Run] for tasks that need no state of their own.
func Each(ctx context.Context, work split.Work, tasks int, do func(task int) error) error {
	_, err := Run(ctx, work, int64(tasks), func() any { return nil }, func(_ any, task int64) error { return do(int(task)) })
	return err
}

// Ranges is [Each] for the numbers below n, so many to a task. It reports no progress.
func Ranges(ctx context.Context, threads, n, perTask int, do func(first, end int)) error {
	return Each(ctx, split.Work{Threads: threads}, (n+perTask-1)/perTask, func(task int) error {
		do(task*perTask, min(n, (task+1)*perTask))
		return nil
	})
}
