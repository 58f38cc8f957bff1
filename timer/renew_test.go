package timer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/source"
)

// No call of the source falls between loading a window and taking the lock, so
// only a test inside the package can have another goroutine get in there.
func TestAWindowOpenedWhileWaitingIsUsedOnlyUntilItsEnd(t *testing.T) {
	fake, err := source.NewFake(source.Machine{TickPeriod: 1})
	require.NoError(t, err)
	src, err := faults.Inject(fake, fake.Now, faults.Leap{At: 2 * Window, By: time.Hour})
	require.NoError(t, err)
	clock, err := NewClock(src, FastPath())
	require.NoError(t, err)

	_, before := clock.shared.load()
	clock.read()
	for _, wait := range []time.Duration{Window / 2, 2 * Window} {
		fake.Advance(wait)
		require.Equal(t, fake.Now(), clock.renew(before))
	}
}
