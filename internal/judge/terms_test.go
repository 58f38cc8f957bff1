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
		{7_610_010, 2, under("leap clock=tick at=300.02ms by=7ms for=50ms").taking(slow)},
		{225_006, 135_006, under("leap clock=tick at=20us by=-30us for=200ms").starting(slow)},
		{610_210, 2, under("leap clock=tick at=300.05ms by=-3s for=100ms").taking(slow)},
		{100_002, 2, under("leap clock=tick at=200ms by=-3s for=10us").on("counter_bits=32")},
		{96_746_654, 40_015_006, under("glitch clock=tick at=400ms by=-2ms call=2 reads=2").on("counter_bits=24 tick_unit=1ns tick_period=5ms")},
		{106_002, 2, under("drift clock=tick ppm=10", "leap clock=tick at=300ms by=-2ms for=40us")},
		{213_008, 617_012, under("leap clock=tick at=400ms by=-1h", "drift clock=tick ppm=10").taking(slow)},
		{35_006, 200_005_006, under("glitch clock=tick at=300ms by=-30us", "stall clock=tick at=200ms for=200ms")},
		{519_113, 201_230_020, under("drift clock=tick ppm=10", "leap clock=tick at=300.02ms by=-1h").taking(slow)},
		{910_110, 251_620_016, under("leap clock=tick at=300.02ms by=-1h", "stall at=400ms for=50ms").taking(slow)},
		{105_006, 5_006, under("leap clock=tick at=600ms by=-1h", "leap clock=tick at=200ms by=-3s for=200ms")},
		{3_000_235_006, 2, under("glitch clock=tick at=300ms by=3s", "leap at=300ms by=-30us for=40us").taking(slow)},
		{305_006, 3_000_000_002, under("glitch at=200ms by=-1s call=2", "glitch clock=tick at=500ms by=-3s call=2 reads=2")},
		{60_002, 60_002, under("glitch at=300ms by=-30us", "leap clock=tick at=600ms by=-1s for=50ms").taking(slow)},
		{3_000_205_006, 6_000_010_006, under("leap clock=tick at=300ms by=-1h", "glitch clock=tick at=400ms by=3s call=2 reads=2")},
		{505_006, 405_006, under("leap clock=tick at=200ms by=-1h", "rate at=200.02ms for=100ms factor=2").taking(slow)},
		{7_105_004, 2, under("leap clock=tick at=400ms by=-7ms for=100ms", "glitch at=500ms by=7ms call=2 reads=2")},
		{7_130_010, 5_006, under("glitch clock=tick at=400ms by=30us call=2 reads=2", "glitch at=300ms by=-7ms call=2")},
		{3_000_165_006, 5_006, under("leap clock=tick at=200ms by=30us for=200ms", "glitch clock=tick at=300ms by=3s call=2")},
		{1_000_130_010, 5_006, under("migrate at=200ms offsets=[0s,-1s]", "glitch clock=tick at=200ms by=30us call=2 reads=2")},
		{130_002, 2, under("leap at=200ms by=30us for=40us", "leap clock=tick at=500ms by=-7ms for=10us").byTheTick()},
		{1_000_513_113, 200_620_011, under("leap clock=tick at=200.05ms by=-1s", "drift clock=tick ppm=-10").taking(slow).byTheTick()},
		{14_810_210, 114_505_007, under("leap clock=tick at=400.02ms by=7ms for=10us", "leap clock=tick at=500ms by=-1h").taking(slow)},
		{1_045_414, 645_014, under("leap at=200.02ms by=-30us", "glitch clock=tick at=200ms by=-2ms call=2 reads=2").taking(slow)},
		{2_000_002, 2, under("glitch clock=tick at=600ms by=2ms call=2 reads=2", "leap clock=tick at=500ms by=-2ms for=10us")},
		{3_000_265_006, 2, under("glitch clock=tick at=300ms by=-30us call=2", "glitch clock=tick at=400ms by=3s call=2 reads=2")},
		{410_010, 5_006, under("glitch clock=tick at=200ms by=-2ms call=2", "glitch clock=tick at=200ms by=-2ms call=2 reads=2")},
		{272_545_466, 5_006, under("glitch at=400ms by=-1s", "glitch clock=tick at=400ms by=2ms call=2 reads=2").on("counter_bits=28")},
		{2_425_007, 105_006, under("drift clock=tick ppm=10", "glitch clock=tick at=300ms by=2ms call=2 reads=2").starting(slow).byTheTick()},
		{5_590_774_602, 810_010, under(
			"leap clock=tick at=400.02ms by=30us",
			"leap at=400ms by=-3s for=40us",
		).on("counter_bits=32").taking(slow).byTheTick()},
		{3_001_120_121, 301_532_023, under(
			"leap clock=tick at=400ms by=-1h",
			"drift clock=tick ppm=-10",
			"leap clock=tick at=300.02ms by=-3s for=200ms",
		).taking(slow)},
		{7_335_014, 107_225_013, under(
			"glitch clock=tick at=200ms by=7ms call=2 reads=2",
			"leap clock=tick at=400ms by=-1h",
			"glitch at=300ms by=30us call=2 reads=2",
		)},
		{7_105_006, 23_010_006, under(
			"glitch at=300ms by=7ms call=2",
			"leap clock=tick at=200ms by=-1h",
			"glitch clock=tick at=600ms by=-2ms call=2",
			"glitch clock=tick at=300ms by=7ms",
		)},
		{10_315_114, 3_215_012, under(
			"leap clock=tick at=200.02ms by=2ms",
			"leap clock=tick at=600ms by=-2ms for=40us",
			"leap clock=tick at=500ms by=-3s",
			"glitch clock=tick at=200ms by=7ms",
		).on("counter_bits=28").taking(slow)},
		{1_211_225_214, 810_010, under(
			"leap clock=tick at=300.05ms by=-1s for=40us",
			"glitch at=300ms by=2ms call=2 reads=2",
			"leap clock=tick at=500ms by=-30us for=10us",
			"late-ticks at=300.05ms for=100ms",
		).on("tick_bits=32").taking(slow)},
	} {
		c.each(100*ms).until(600*ms).boundEndsAt(t, c.ahead, c.behind)
	}
}
