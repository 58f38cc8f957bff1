// These tests hunt in published libraries, unedited. Run them with tickproof test.
package libraries_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bwmarrin/snowflake"
	"github.com/cenkalti/backoff/v4"
	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/robfig/cron/v3"
	"github.com/sony/sonyflake"
	"github.com/stretchr/testify/require"
	"go.uber.org/ratelimit"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
)

// It takes a clock, so this test also works in plain go test.
func TestRatelimitStalls(t *testing.T) {
	oneStepBack(t, sim.Hunt(t, func(c *sim.Clock) error {
		limiter := ratelimit.New(10, ratelimit.WithClock(c))
		for range 50 {
			start := c.Now()
			if limiter.Take(); c.Since(start) > time.Second {
				return fmt.Errorf("at 10 a second, Take blocked for %v", c.Since(start))
			}
		}
		return nil
	}, sim.WantFailure()))
}

func TestSonyflakeStalls(t *testing.T) {
	oneStepBack(t, sim.Hunt(t, func(c *sim.Clock) error {
		err := c.Install()
		flake := sonyflake.NewSonyflake(sonyflake.Settings{StartTime: time.Unix(0, 0), MachineID: machineOne})
		for i := 0; i < 1000 && err == nil; i++ {
			time.Sleep(time.Millisecond)
			start := time.Now()
			if _, _ = flake.NextID(); time.Since(start) > time.Second {
				err = fmt.Errorf("NextID blocked for %v", time.Since(start))
			}
		}
		return err
	}, sim.WantFailure()))
}

func TestBackoffKeepsToItsLimit(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error {
		if err := c.Install(); err != nil {
			return err
		}
		start, policy := time.Now(), backoff.NewExponentialBackOff(backoff.WithMaxElapsedTime(time.Minute),
			backoff.WithMaxInterval(5*time.Second), backoff.WithRandomizationFactor(0))
		_ = backoff.Retry(func() error { return errors.New("down") }, policy)
		if took := time.Since(start); took < 55*time.Second || took > time.Minute {
			return fmt.Errorf("it gave up after %v", took)
		}
		return nil
	})
}

func TestSnowflakesStayInOrder(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error {
		installErr := c.Install()
		node, err := snowflake.NewNode(1)
		if err := errors.Join(installErr, err); err != nil {
			return err
		}
		return rising(func() int64 { return node.Generate().Int64() })
	})
}

func TestVersion7UUIDsStayInOrder(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error {
		if err := c.Install(); err != nil {
			return err
		}
		return rising(func() string { return uuid.Must(uuid.NewV7()).String() })
	})
}

// The same property is able to fail.
func TestBareDatesDoNot(t *testing.T) {
	oneStepBack(t, sim.Hunt(t, func(c *sim.Clock) error {
		if err := c.Install(); err != nil {
			return err
		}
		return rising(func() int64 { return time.Now().UnixNano() })
	}, sim.WantFailure()))
}

// It aims at the date of the next run, even for a job that is meant to run every so often.
func TestCronLosesRuns(t *testing.T) {
	oneStepBack(t, sim.Hunt(t, func(c *sim.Clock) error {
		require.NoError(c.T(), c.Install())
		var runs atomic.Int32
		scheduler := cron.New()
		scheduler.Schedule(cron.Every(time.Minute), cron.FuncJob(func() { runs.Add(1) }))
		scheduler.Start()
		c.T().Cleanup(func() { scheduler.Stop() })
		time.Sleep(time.Hour)
		require.GreaterOrEqual(c.T(), runs.Load(), int32(55), "runs in an hour")
		return nil
	}, sim.WantFailure()))
}

// Its janitor cannot be stopped, so every run leaves one behind.
func TestLRUEntriesLastAsLongAsTheyShould(t *testing.T) {
	sim.Hunt(t, func(c *sim.Clock) error {
		require.NoError(c.T(), c.Install())
		cache := expirable.NewLRU[string, int](10, nil, time.Minute)
		cache.Add("key", 1)
		time.Sleep(59 * time.Second)
		_, early := cache.Get("key")
		time.Sleep(2 * time.Second)
		_, late := cache.Get("key")
		require.True(c.T(), early, "it ended early")
		require.False(c.T(), late, "it ended late")
		return nil
	})
}

// rising requires that each ID is above the last, and is made without a wait.
func rising[ID int64 | string](next func() ID) error {
	last := next()
	for range 200 {
		time.Sleep(300 * time.Microsecond)
		start, id := time.Now(), next()
		if id <= last || time.Since(start) > 0 {
			return fmt.Errorf("%v came after %v, and took %v", id, last, time.Since(start))
		}
		last = id
	}
	return nil
}

func machineOne() (uint16, error) { return 1, nil }

func oneStepBack(t *testing.T, found scenario.Scenario) {
	t.Helper()
	if len(found.Faults) == 1 {
		if leap, ok := found.Faults[0].(faults.Leap); ok && leap.Clock == faults.Wall && leap.By < 0 {
			return
		}
	}
	t.Errorf("want one step back of the wall clock, and found:\n%s", found.Marshal())
}
