package judge_test

import (
	"testing"
	"time"
)

// Some terms of an allowance count only where faults meet, or fall within a read.
// These runs came from a search for the smallest that tell the judge from one with
// a term left out. The limits are the judge's own: they keep it from growing wider
// or narrower unnoticed, while the other tests work theirs out from the rules.
func TestNoTermOfAnAllowanceChangesUnnoticed(t *testing.T) {
	const slow = 100 * us
	for _, c := range []struct {
		ahead, behind time.Duration // on top of the bound
		run
	}{
		{60_002, 2, under("glitch clock=tick at=200ms by=30us")},
		{100_002, 2, under("leap clock=tick at=300ms by=-2ms for=200ms")},
		{30_002, 2, under("leap clock=tick at=500ms by=-30us for=40us")},
		{305_006, 200_000_004, under("glitch clock=tick at=500ms by=-3s call=2 reads=2")},
		{65_006, 2, under("glitch clock=tick at=600ms by=30us call=2 reads=2")},
		{6_000_105_006, 6_000_105_006, under("leap clock=tick at=20us by=3s for=40us").starting(slow)},
		{530_010, 2, under("leap clock=tick at=200.02ms by=30us for=50ms").taking(slow)},
		{610_210, 201_105_308, under("leap clock=tick at=400.02ms by=-3s for=200ms").taking(slow)},
		{100_002, 2, under("leap clock=tick at=200ms by=-3s for=10us").on("counter_bits=32")},
		{96_746_654, 40_015_006, under("glitch clock=tick at=400ms by=-2ms call=2 reads=2").on("counter_bits=24 tick_unit=1ns tick_period=5ms")},
		{3, 35_007, under("leap at=600ms by=-30us", "leap clock=tick at=300ms by=-1h")},
		{1_000_035_006, 5_006, under("glitch clock=tick at=400ms by=1s", "glitch at=500ms by=30us call=2")},
		{106_002, 2, under("drift clock=tick ppm=10", "leap clock=tick at=300ms by=-2ms for=40us")},
		{519_113, 201_630_026, under("drift clock=tick ppm=10", "leap clock=tick at=300.02ms by=-1h").taking(slow)},
		{910_110, 251_720_020, under("leap clock=tick at=300.02ms by=-1h", "stall at=400ms for=50ms").taking(slow)},
		{485_006, 100_670_010, under("late-ticks at=200.02ms for=100ms", "leap clock=tick at=200ms by=-1h").taking(slow)},
		{10_210_010, 10_010, under("glitch clock=tick at=300ms by=2ms call=2 reads=2", "glitch at=300ms by=2ms call=2")},
		{305_006, 3_000_000_002, under("glitch at=200ms by=-1s call=2", "glitch clock=tick at=500ms by=-3s call=2 reads=2")},
		{60_002, 60_002, under("glitch at=300ms by=-30us", "leap clock=tick at=600ms by=-1s for=50ms").taking(slow)},
		{65_006, 200_005_006, under("stall clock=tick at=200ms for=200ms", "leap clock=tick at=300ms by=30us for=100ms")},
		{6_000_415_014, 10_010, under("glitch clock=tick at=300ms by=-3s call=2 reads=2", "glitch at=200ms by=-3s call=2")},
		{14_110_010, 107_010_011, under("leap clock=tick at=500ms by=-1h", "glitch clock=tick at=500ms by=7ms call=2 reads=2")},
		{260_002, 2, under("leap clock=tick at=200ms by=30us for=50ms", "glitch clock=tick at=400ms by=-7ms call=2")},
		{1_000_513_113, 200_620_011, under("leap clock=tick at=200.05ms by=-1s", "drift clock=tick ppm=-10").taking(slow).byTheTick()},
		{200_165_006, 399_985_006, under("late-ticks at=20us for=200ms", "leap clock=tick at=300ms by=-1h").starting(slow).byTheTick()},
		{1_045_414, 645_014, under("leap at=200.02ms by=-30us", "glitch clock=tick at=200ms by=-2ms call=2 reads=2").taking(slow)},
		{2_000_002, 2, under("glitch clock=tick at=600ms by=2ms call=2 reads=2", "leap clock=tick at=500ms by=-2ms for=10us")},
		{2_915_314, 206_610_012, under("leap clock=tick at=300.05ms by=2ms for=40us", "leap clock=tick at=400.02ms by=-1h").taking(slow)},
		{272_645_466, 5_006, under("glitch at=400ms by=-1s", "glitch clock=tick at=400ms by=2ms call=2 reads=2").on("counter_bits=28")},
		{1_865_014, 1_215_014, under("rate at=300ms for=10us factor=2", "glitch clock=tick at=300ms by=30us call=2 reads=2").taking(slow).byTheTick()},
		{7_620_218, 405_006, under("leap clock=both at=200.02ms by=2ms for=200ms").taking(slow)},
		{1_000_070_010, 1_000_010_010, under("leap clock=both at=400.05ms by=-1s for=100ms", "drift clock=tick ppm=100", "glitch clock=tick at=500.02ms by=-3s")},
		{5_590_834_602, 810_010, under(
			"leap clock=tick at=400.02ms by=30us",
			"leap at=400ms by=-3s for=40us",
		).on("counter_bits=32").taking(slow).byTheTick()},
		{3_001_115_314, 122_115_015, under(
			"glitch clock=tick at=300.02ms by=-7ms call=2 reads=2",
			"leap clock=tick at=500ms by=-3s for=200ms",
		).taking(slow).byTheTick()},
		{2_000_002, 2, under("leap clock=tick at=200ms by=-2ms for=40us", "glitch clock=tick at=300ms by=-30us", "leap at=200ms by=-2ms for=50ms")},
		{1_014_210_010, 1_014_005_006, under(
			"leap clock=tick at=500ms by=-1h",
			"glitch clock=tick at=200ms by=7ms call=2 reads=2",
			"migrate at=200ms offsets=[0s,-1s]")},
		{3_000_435_206, 100_160_003, under(
			"leap clock=tick at=300ms by=-3s for=50ms",
			"migrate at=400.02ms offsets=[0s,-30us]",
			"leap clock=tick at=600.02ms by=3s for=10us",
		).taking(slow)},
		{10_415_214, 3_415_014, under(
			"leap clock=tick at=200.02ms by=2ms",
			"leap clock=tick at=600ms by=-2ms for=40us",
			"leap clock=tick at=500ms by=-3s",
			"glitch clock=tick at=200ms by=7ms",
		).on("counter_bits=28").taking(slow)},
	} {
		c.each(100*ms).until(600*ms).boundEndsAt(t, c.ahead, c.behind)
	}
}
