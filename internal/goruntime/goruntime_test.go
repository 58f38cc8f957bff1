package goruntime_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/goruntime"
)

func TestATimeIsPutTogetherAsPackageTimeDoesIt(t *testing.T) {
	now := time.Now()
	reading, ok := goruntime.Monotonic(now)
	require.True(t, ok)
	require.Equal(t, now, goruntime.WithMonotonic(now.Round(0), reading))

	_, ok = goruntime.Monotonic(now.Round(0))
	require.False(t, ok)
}

func TestTheDateAndTheMonotonicReadingMoveApart(t *testing.T) {
	now := time.Now()
	reading, _ := goruntime.Monotonic(now)
	for year, hasRoom := range map[int]bool{1884: false, 1885: true, 2000: true, 2157: true, 2158: false} {
		date := time.Date(year, time.January, 1, 0, 0, 0, 999_999_999, time.UTC)
		joined := goruntime.WithMonotonic(date, reading+time.Second)
		require.Equal(t, date.Local(), joined.Round(0))
		require.Equal(t, hasRoom, joined.Sub(now) == time.Second, year)
	}
}

func TestAPackedDateMovesOnlyWithinItsSecond(t *testing.T) {
	date := time.Unix(1e9, 990_000_000)
	packed, _ := goruntime.Pack(date)
	require.Equal(t, 10*time.Millisecond, packed.RestOfSecond())
	later := packed + goruntime.Date(packed.RestOfSecond()-1)
	require.Equal(t, time.Unix(1e9, 999_999_999), later.With(0).Round(0))
}

func TestMonotonicAtAgreesWithPackageTime(t *testing.T) {
	const slack = 100 * time.Microsecond // for an emulator, where calls are slow
	before, _ := goruntime.Monotonic(time.Now())
	reading := goruntime.MonotonicAt(goruntime.Nanos())
	after, _ := goruntime.Monotonic(time.Now())
	require.GreaterOrEqual(t, reading, before-slack)
	require.LessOrEqual(t, reading, after+slack)
}
