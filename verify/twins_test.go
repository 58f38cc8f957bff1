package verify_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/source"
	"github.com/tickproof/tickproof/verify"
)

// Twins are two worlds whose clocks show the same values at different true times.
// A timer gives one reading for both, so what the judge accepts in one must overlap
// what it accepts in the other, or it would blame every timer. An overlap of the two
// bounds is every timer's due. Only the excess over that could be cut.
func TestEachAllowanceIsNeeded(t *testing.T) {
	const (
		us, ms, sec = time.Microsecond, time.Millisecond, time.Second

		bound = 5100 * time.Nanosecond // rounded up
		back  = "leap clock=tick at=1.0005s by=-1h"

		fast, slow = "drift ppm=400", "drift ppm=-400"
	)
	for name, c := range map[string]struct {
		machine string
		twins   [2]world
		excess  time.Duration // at most
	}{
		"a leap forward": {twins: [2]world{
			readAt(2 * sec).under("leap clock=tick at=1s by=3ms"),
			readAt(2003 * ms).under("leap at=1s by=-3ms"),
		}},
		"a fast tick": {twins: [2]world{
			readAt(2 * sec).under("rate clock=tick factor=1.5"),
			readAt(3 * sec).under("stall at=1s for=1s"),
		}},
		"a stall": {twins: [2]world{
			readAt(2 * sec).under("stall clock=tick at=1s for=7ms"),
			readAt(1993 * ms).under("leap at=1s by=7ms"),
		}},
		"a step that does not read lower": {twins: [2]world{
			readAt(2 * sec).under("leap clock=tick at=1s by=-7ms"),
			readAt(1993 * ms).under("leap at=1s by=7ms"),
		}},
		"a step that is measured in whole counts": {machine: "frequency=10000", excess: 300*us + bound, twins: [2]world{
			readAt(sec, 1001*ms).under(back),
			readAt(sec, 1001099*us).under(back, "leap clock=tick at=1.0005s by=-99us"),
		}},
		"a counter that gains in the gap of a step": {excess: bound, twins: [2]world{
			readAt(sec, 1001*ms).under(back, "leap at=1.0005s by=3ms"),
			readAt(sec, 1004*ms).under(back, "leap clock=tick at=1.0005s by=-3ms"),
		}},
		"a counter that loses in it": {excess: bound, twins: [2]world{
			readAt(sec, 1004*ms).under(back, "stall at=1.0005s for=3ms"),
			readAt(sec, 1001*ms).under(back, "leap clock=tick at=1.0005s by=3ms"),
		}},
		"a step, and then a gain": {excess: bound, twins: [2]world{
			readAt(sec, 1001*ms, 1005*ms).under("leap clock=tick at=1.0005s by=-3ms", "stall at=1.0015s for=3ms"),
			readAt(sec, 1001*ms, 1002*ms).under("leap clock=tick at=1.0005s by=-3ms for=1ms"),
		}},
		"a leap as the timer starts": {machine: "call_cost=1us", excess: bound + 12*us, twins: [2]world{
			readAt(2 * sec).under("leap clock=tick at=2.5us by=3ms"),
			readAt(2003 * ms).under("leap at=1s by=-3ms"),
		}},
		"a dip in read after read": {twins: [2]world{
			readAt(sec, 2*sec).under("glitch clock=tick at=1s by=-7ms call=1 reads=2"),
			readAt(993*ms, 1993*ms).under("leap at=0.5s by=7ms"),
		}},
		"dips that grow from read to read": {twins: [2]world{
			readAt(10*ms, 20*ms).under("glitch clock=tick at=10ms by=-7ms call=1", "glitch clock=tick at=20ms by=-14ms call=1"),
			readAt(3*ms, 6*ms).under("leap at=1ms by=7ms", "leap at=4ms by=7ms"),
		}},
		"a dip, and a step in the same read": {excess: 3 * bound, twins: [2]world{
			readAt(sec, 1001*ms, 1002*ms).under(back, "glitch clock=tick at=1.001s by=-2ms call=1"),
			readAt(sec, 1001*ms, 1004*ms).under(back, "leap clock=tick at=1.0005s by=-2ms", "stall at=1.0015s for=2ms"),
		}},
		"a step in a long read": {twins: [2]world{
			readAt(sec, 1001*ms, 2*sec).under(back, "preempt at=1.001s by=1ms call=2", "leap at=1.5s by=1ms"),
			readAt(sec, 1001*ms, 2001*ms).under(back, "leap clock=tick at=1.0005s by=-1ms", "preempt at=1.001s by=1ms call=1"),
		}},
		"a return in a long read, and then a leap of the counter": {excess: bound, twins: [2]world{
			readAt(sec, 1_000_500*us, 1002*ms, 1004*ms).under("leap clock=tick at=1.0001s by=-1ms for=1ms", "preempt at=1.002s by=1ms call=2", "leap at=1.0035s by=1ms"),
			readAt(sec, 1_000_500*us, 1002*ms, 1005*ms).under("leap clock=tick at=1.0001s by=-1ms", "preempt at=1.002s by=1ms call=1"),
		}},
		"the same, after another long read": {excess: bound, twins: [2]world{
			readAt(sec, 1_000_500*us, 1002*ms, 1004*ms, 1006*ms).under("leap clock=tick at=1.0001s by=-1ms for=1ms",
				"preempt at=1.002s by=1ms call=2", "preempt at=1.004s by=1ms call=2", "leap at=1.0055s by=1ms"),
			readAt(sec, 1_000_500*us, 1002*ms, 1004*ms, 1007*ms).under("leap clock=tick at=1.0001s by=-1ms",
				"preempt at=1.002s by=1ms call=1", "preempt at=1.004s by=1ms call=1"),
		}},
		"such returns that are longer by under a count": {machine: "frequency=10000", excess: rounds * 120 * us, twins: [2]world{
			each(3*ms, us, 2*us, 90*us, 3*ms).under("leap clock=tick at=1.5us by=-1ms", "leap clock=tick at=50us by=1ms", "preempt at=90us by=911us call=2", "leap at=2ms by=1ms"),
			each(4*ms, us, 2*us, 90*us, 4*ms).under("leap clock=tick at=1.5us by=-1ms", "preempt at=90us by=1ms call=1"),
		}},
		"steps of over half a wrap that come back in pieces": {machine: "counter_bits=24", excess: 2 * rounds * bound, twins: [2]world{
			each(3*ms, ms, 2*ms, 3*ms).under("leap clock=both at=0.5ms by=-10ms", "leap clock=both at=1.5ms by=5ms", "leap clock=both at=2.5ms by=5ms"),
			each(3*ms+1<<24, 1<<24-9*ms, 1<<24-3*ms, 3*ms+1<<24).under("leap clock=tick at=0.5ms by=-16.777216ms"),
		}},
		"a leap of the counter in a long read, and then a return": {excess: bound, twins: [2]world{
			readAt(sec, 1_000_500*us, 1002*ms, 1005*ms).under("leap clock=tick at=1.0001s by=-1ms for=4ms", "leap at=1.001s by=1ms", "preempt at=1.002s by=1ms call=1"),
			readAt(sec, 1_000_500*us, 1003*ms, 1006*ms).under("leap clock=tick at=1.0001s by=-1ms", "preempt at=1.003s by=1ms call=2"),
		}},
		"the same, with another long read between": {excess: bound, twins: [2]world{
			readAt(sec, 1_000_500*us, 1002*ms, 1004*ms, 1007*ms).under("leap clock=tick at=1.0001s by=-1ms for=6ms", "leap at=1.001s by=1ms",
				"preempt at=1.002s by=1ms call=1", "preempt at=1.004s by=1ms call=1"),
			readAt(sec, 1_000_500*us, 1003*ms, 1005*ms, 1008*ms).under("leap clock=tick at=1.0001s by=-1ms",
				"preempt at=1.003s by=1ms call=2", "preempt at=1.005s by=1ms call=2"),
		}},
		"a leap of the counter while one high tick lies within another": {excess: 2 * bound, twins: [2]world{
			readAt(ms, 2*ms, 2050*us, 2200*us, 2300*us, 2400*us).under("leap clock=tick at=0.5ms by=7ms for=1.85ms", "leap clock=tick at=1.5ms by=2ms for=0.75ms",
				"leap at=2.01ms by=8.85ms", "preempt at=2.05ms by=50us call=1", "leap at=2.06ms by=150us", "leap at=2.35ms by=5ms"),
			readAt(ms, 2*ms, 10_900*us, 11_200*us, 11_300*us, 16_400*us).under("leap clock=tick at=0.5ms by=7ms for=4ms", "leap clock=tick at=1.5ms by=2ms for=3ms",
				"preempt at=10.9ms by=200us call=1", "leap clock=tick at=11.25ms by=-2ms", "leap clock=tick at=11.35ms by=-12ms"),
		}},
		"a return in a long read, and then a fall that does not read lower": {excess: 2*ms + 2*rounds*bound, twins: [2]world{
			each(6*ms, ms, 1100*us, 2*ms, 5*ms, 6*ms).under("leap clock=tick at=1.05ms by=-1ms", "leap clock=tick at=1.5ms by=1ms",
				"preempt at=2ms by=1ms call=2", "leap clock=tick at=4ms by=-1ms", "leap clock=both at=5.5ms by=2.5ms"),
			each(8500*us, ms, 1100*us, 2*ms, 5*ms, 8500*us).under("leap clock=tick at=1.05ms by=-1ms", "preempt at=2ms by=1ms call=1"),
		}},
		"a leap of one count, before one of both clocks that ends in a step": {machine: "frequency=10000", excess: 2*ms + rounds*110*us, twins: [2]world{
			each(3*ms, 155*us, 305*us, 505*us, 1495*us).and("stall at=10us for=50us").under(
				"leap at=200us by=100us", "leap clock=both at=400us by=1ms", "leap clock=both at=1ms by=-1ms"),
			each(3100*us, 155*us, 305*us, 1505*us, 1595*us).under("leap clock=tick at=1550us by=-100us"),
		}},
		"a step after the timer has looked": {machine: "call_cost=1us", excess: bound + 12*us, twins: [2]world{
			readAt(sec, 1010*ms).under("leap clock=tick at=1.0000025s by=-7ms"),
			readAt(sec, 1003*ms).under("leap at=1.001s by=7ms"),
		}},

		// In these the second world is one of faults that come and go. A timer may be
		// wrong there once or twice, so only many rounds show what it has to give up.
		"a gain, and then a step": {excess: 2*3*ms + rounds*bound, twins: [2]world{
			each(5*ms, 4*ms, 5*ms).under("leap at=0.5ms by=-3ms", "leap clock=tick at=4.5ms by=-3ms"),
			each(2*ms, ms, 2*ms).under("leap clock=tick at=0.5ms by=3ms", "leap clock=tick at=1.5ms by=-3ms"),
		}},
		"the end of a dip, and then a step": {excess: 3*3*ms + 4*rounds*bound, twins: [2]world{
			each(6*ms, 4*ms, 5*ms, 6*ms).under("glitch clock=tick at=4ms by=-3ms call=1", "leap clock=tick at=5.5ms by=-3ms"),
			each(3*ms, ms, 2*ms, 3*ms).under("leap at=0.5ms by=3ms", "leap clock=tick at=1.5ms by=3ms", "leap clock=tick at=2.5ms by=-3ms"),
		}},
		"a counter that steps back with the tick": {excess: 2*2*ms + rounds*bound, twins: [2]world{
			each(4*ms, 3*ms, 4*ms).under("leap clock=both at=3.5ms by=-2ms"),
			each(2*ms, ms, 2*ms).under("leap clock=both at=0.5ms by=2ms", "leap clock=both at=1.5ms by=-2ms"),
		}},
		"a counter that steps back further, before a step": {excess: 2*5*ms + 2*rounds*bound, twins: [2]world{
			each(8*ms, 6*ms, 7*ms, 8*ms).under("leap at=6.5ms by=-5ms", "leap clock=tick at=6.5ms by=-3ms", "leap clock=tick at=7.5ms by=-2ms"),
			each(3*ms, ms, 2*ms, 3*ms).under("leap clock=both at=0.5ms by=5ms", "leap at=1.5ms by=-5ms", "leap clock=tick at=1.5ms by=-3ms", "leap clock=tick at=2.5ms by=-2ms"),
		}},
		"a counter that steps back further, after one": {excess: 5*ms + 4*rounds*bound, twins: [2]world{
			each(8*ms, ms, 2*ms, 8*ms).under("leap clock=tick at=0.5ms by=-2ms", "leap at=1.5ms by=-5ms", "leap clock=tick at=1.5ms by=-3ms"),
			each(3*ms, ms, 2*ms, 3*ms).under("leap clock=tick at=0.5ms by=-2ms", "leap at=1.5ms by=-5ms", "leap clock=tick at=1.5ms by=-3ms", "leap clock=both at=2.5ms by=5ms"),
		}},
		"high ticks of under a count": {machine: "frequency=10000", excess: rounds * 110 * us, twins: [2]world{
			each(200*us, us, 92*us, 102*us, 113*us).under("leap clock=tick at=110us by=-100us"),
			each(100*us, us, 2*us, 12*us, 13*us).under("leap clock=tick at=1.5us by=90us", "leap at=10us by=100us", "leap clock=tick at=12.5us by=-90us"),
		}},
		"a step after a long read, and then a small gain": {excess: 2*6*ms + rounds*2*ms, twins: [2]world{
			each(21*ms, 6*ms, 11_100*us, 18*ms, 19*ms).under("preempt at=6ms by=5ms call=2",
				"leap clock=tick at=11.05ms by=-11ms", "leap at=12ms by=-1ms", "leap clock=tick at=18.5ms by=-2ms"),
			each(10*ms, ms, 6100*us, 7*ms, 8*ms).under("leap at=0.5ms by=5ms", "preempt at=1ms by=5ms call=1",
				"leap clock=tick at=6.05ms by=-6ms", "leap clock=tick at=6.5ms by=6ms", "leap at=6.5ms by=5ms", "leap clock=tick at=7.5ms by=-2ms"),
		}},
		"a counter that leaps as a read ends, before a high tick": {machine: "call_cost=1us", excess: rounds * (bound + 12*us), twins: [2]world{
			each(8*ms, ms, 5*ms, 6*ms).under("leap clock=tick at=5.5ms by=-3ms"),
			each(5*ms, ms, 2*ms, 3*ms).under("leap at=1.0025ms by=3ms", "leap clock=tick at=1.5ms by=3ms", "leap clock=tick at=2.5ms by=-3ms"),
		}},

		// And in these one counter drifts by 400 ppm, which is honest.
		"drift that a coarse tick hides until it steps back": {machine: "tick_period=10ms", excess: 2 * bound, twins: [2]world{
			each(25*sec, 24_500_100*us, 24_500_300*us).under("leap clock=tick at=24.5002s by=-1s").and(fast),
			each(25_010*ms, 24_509_900_040, 24_510_100_120).under("leap clock=tick at=24.51s by=-1.01s"),
		}},
		"such drift before a high call": {machine: "tick_period=10ms", excess: rounds * ms, twins: [2]world{
			each(25*sec, 24_500_000*us, 24_500_100*us, 24_500_150*us, 24_500_300*us).under(
				"glitch clock=tick at=24.5001s by=25ms call=2", "leap clock=tick at=24.50025s by=-1s").and(fast),
			each(25_010*ms, 24_509_800_000, 24_509_900_040, 24_509_950_060, 24_510_100_120).under("leap clock=tick at=24.51s by=-1.01s"),
		}},
		"leaps that pass for drift": {excess: 2*400*us + 2*rounds*bound, twins: [2]world{
			each(999_602_499, 999_600*us, 999_602_499).under("leap clock=tick at=0.5s by=400us", "leap clock=tick at=999.601ms by=-400us"),
			each(sec+2500, sec, sec+2500).under("leap clock=tick at=1.000001s by=-400.001us").and(slow),
		}},
		"leaps that pass for drift and rounding": {machine: "frequency=10000", excess: rounds * 400 * us, twins: [2]world{
			each(749_700*us, 237_597*us, 512_302*us, 512_304*us).under("leap clock=tick at=0.3s by=300us", "leap clock=tick at=512.303ms by=-300us"),
			each(750*ms, 237_597*us, 512_602*us, 512_604*us).under("leap clock=tick at=512.603ms by=-300us").and(slow),
		}},
		"leaps that a long read hides, and the next gap's drift": {excess: 2*400*us + 2*rounds*bound, twins: [2]world{
			each(999_604_998, 2499, 999_602_499, 999_604_998).under(
				"leap clock=tick at=1us by=400.001us", "preempt at=2499ns by=399.84us call=2", "leap clock=tick at=999.603ms by=-400.001us"),
			each(sec+5*us, 2500, sec+2500, sec+5*us).under("preempt at=2.5us by=400us call=1", "leap clock=tick at=1.000003s by=-400.002us").and(slow),
		}},
		"high calls that pass for drift beside a low tick": {excess: 2*1400*us + 2*rounds*bound, twins: [2]world{
			each(999_602_499, 999_600*us, 999_602_499).under(
				"leap clock=tick at=0.5s by=-1ms", "glitch clock=tick at=999.6ms by=1.4ms call=1", "leap clock=tick at=999.601ms by=1ms"),
			each(sec+2500, sec, sec+2500).under("leap clock=tick at=1.000001s by=-400.001us").and(slow),
		}},
		"low ticks that end with a leap of both clocks": {excess: 2*3*ms + 2*rounds*bound, twins: [2]world{
			each(999_600*us, 2499, 4998, 999_600*us).under("leap clock=tick at=1us by=-399.999us",
				"leap at=3us by=2.9988ms", "leap clock=tick at=3us by=3.000001ms", "leap at=0.5s by=-2.9988ms", "leap clock=tick at=0.5s by=-2.600002ms"),
			each(sec, 2500, 3005*us, sec).under("leap clock=tick at=1us by=-400us").and(slow),
		}},
		"leaps of both clocks, of which the counter's ends as if by drift": {excess: 2*400*us + 2*rounds*bound, twins: [2]world{
			each(999_602_499, 2499, 999_600*us, 999_602_499).under("leap at=1us by=399.84us", "leap clock=tick at=1us by=400.001us",
				"leap at=0.5s by=-399.84us", "leap clock=tick at=999.601ms by=-400.001us"),
			each(sec+2500, 402_500, sec+1, sec+2500).under("leap clock=tick at=1.000001s by=-400.001us").and(slow),
		}},
		"dips whose end is under a count": {machine: "frequency=10000", excess: rounds * 220 * us, twins: [2]world{
			each(225_009_996, 225_001*us, 225_003*us, 225_005*us).under("glitch clock=tick at=225.003ms by=-90.004us call=1").and(fast),
			each(225_100*us, 225_001*us, 225_003*us, 225_095_004).under("leap clock=tick at=225.002ms by=-90.004us"),
		}},
		"leaps that a coarse tick hides until they end": {machine: "tick_period=10ms", excess: rounds * 1300 * us, twins: [2]world{
			each(75*sec, 23_750_200*us, 51_259_700*us, 51_259_800*us).under("leap clock=tick at=30s by=30ms", "leap clock=tick at=51.25975s by=-30ms").and(fast),
			each(75_030*ms, 23_759_700_080, 51_280_203_880, 51_280_303_920).under("leap clock=tick at=51.28025s by=-30ms"),
		}},
		"such leaps, with drift before and after": {machine: "tick_period=10ms", excess: 20 * ms, twins: [2]world{
			each(75*sec, 24_000_200*us, 25_499_900*us, 74_000_200*us, 74_000_500*us).under("leap clock=tick at=25s by=20ms", "leap clock=tick at=74.0003s by=-20ms").and(fast),
			each(75_030*ms, 24_009_800_080, 25_510_099_960, 74_029_800_080, 74_030_100_200).under("leap clock=tick at=74.03s by=-30ms"),
		}},
		"such leaps between two steps": {machine: "tick_period=10ms", excess: rounds * 21 * ms, twins: [2]world{
			each(75*sec, 23_750_200*us, 23_750_300*us, 51_259_700*us, 51_259_800*us).under(
				"leap clock=tick at=23.75025s by=-5ms", "leap clock=tick at=30s by=30ms", "leap clock=tick at=51.25975s by=-25ms").and(fast),
			each(75_030*ms, 23_759_700_080, 23_759_800_120, 51_280_203_880, 51_280_303_920).under(
				"leap clock=tick at=23.75975s by=-5ms", "leap clock=tick at=51.28025s by=-25ms"),
		}},
		"low ticks whose end it hides, beside a high call": {machine: "tick_period=10ms", excess: rounds * 32 * ms, twins: [2]world{
			each(25*sec, 12_502*ms, 12_507*ms, 12_507_100*us).under("glitch clock=tick at=12.507s by=15ms call=2",
				"leap clock=tick at=12.50705s by=-10ms", "leap clock=tick at=37.505s by=10ms").and(fast),
			each(25_010*ms, 12_507_000_800, 12_512_002_800, 12_512_102_840).under("leap clock=tick at=12.51205s by=-10ms").and("leap clock=tick at=12.51s by=-10ms"),
		}},
		"high calls that pass for drift beside a leap of both clocks": {excess: 4*3402*us + rounds*(400*us+2*bound), twins: [2]world{
			each(1_001_600_499, 1_001_598*us, 1_001_600_499).under("glitch clock=both at=1.001598s by=3ms", "glitch clock=tick at=1.001598s by=402us call=1"),
			each(1005*ms+2500, 1005*ms, 1005*ms+2500).under("leap at=1.005001s by=-3ms", "leap clock=tick at=1.005001s by=-3.402001ms").and(slow),
		}},
		"steps that are measured short, and then end together": {machine: "tick_period=10ms", excess: rounds * 25 * ms, twins: [2]world{
			sixTimes(25*sec, 24_509_900*us, 100*us, millis{-30}, millis{180, -60}).and(slow),
			sixTimes(24_990*ms, 24_500_096_040, 99_960, millis{-20}, millis{180, -60}),
		}},
		"a step that is measured short from a long read, and then ends": {excess: 3*4*ms + 2*rounds*bound, twins: [2]world{
			each(2_502_005*us, 2500*ms, 2502*ms, 2_502_002_500, 2_502_005*us).under("preempt at=2.5s by=1ms call=1",
				"leap clock=tick at=2.5015s by=-3ms", "leap clock=tick at=2.502001s by=4.000801ms", "leap clock=tick at=2.502004s by=-1.000801ms").and(fast),
			each(2_503_005_802, 2501*ms, 2_503_000_800, 2_503_003_301, 2_503_005_802).under("preempt at=2.501s by=1.0004ms call=2",
				"leap clock=tick at=2.5025s by=-4.0008ms", "leap clock=tick at=2.503002s by=4.0008ms", "leap clock=tick at=2.503005s by=-1.000802ms"),
		}},
		"rises after the timer has looked": {excess: 2*1600*us + bound, twins: [2]world{
			each(3_998_404_998, 3_998_400*us, 3_998_402_499).and("leap clock=tick at=1s by=1.6ms").under(
				"leap clock=tick at=3.998401s by=-1.600001ms", "preempt at=3.998402499s by=2499ns call=2", "leap clock=tick at=3.998404s by=1.600001ms"),
			each(4*sec+5*us, 4*sec, 4*sec+2500).under("leap clock=tick at=4.000001s by=-1.600002ms", "preempt at=4.0000025s by=2500ns call=2").and(slow),
		}},
		"low ticks that come and go, beside leaps that the lag hides": {machine: "tick_period=10ms", excess: rounds * 21 * ms, twins: [2]world{
			lagShrinks(0, millis{-1000, 1000, -960, 960}),
			lagGrows(0, millis{-1020, 980, -980, 940}),
		}},
		"and beside leaps that the lag cannot hide": {machine: "tick_period=10ms", excess: rounds * 21 * ms, twins: [2]world{
			lagShrinks(100*ms, millis{-40, -1000, 1040}),
			lagGrows(100*ms, millis{-60, -1020, 1020}),
		}},

		// No timer is right in both of these either, but it may choose which to be wrong in.
		"leaps that a leap of the counter brings down to drift": {excess: 5*ms + rounds*3*ms, twins: [2]world{
			each(4_995_999_600, 4995*ms, 4_995_999_600).under("leap at=1s by=3ms", "leap clock=tick at=1s by=5ms", "leap clock=tick at=4.9955s by=-5ms"),
			each(5001*ms, 5*sec, 5001*ms).under("leap clock=tick at=5.0005s by=-5.0004ms").and(slow),
		}},
		"a second high tick": {excess: 3*ms + 2*bound, twins: [2]world{
			readAt(ms, 2*ms, 3*ms).under("leap clock=tick at=0.5ms by=3ms for=1ms", "leap clock=tick at=2.5ms by=3ms"),
			readAt(4*ms, 5*ms, 9*ms).under("leap at=0.5ms by=-3ms", "leap clock=tick at=4.5ms by=-3ms", "leap at=5.5ms by=-3ms"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			one, other := c.twins[0].on(t, c.machine), c.twins[1].on(t, c.machine)
			require.True(t, slices.Equal(valuesOf(t, one), valuesOf(t, other)), "a timer can tell them apart")
			early, late := accepted(t, one), accepted(t, other)
			if early.truth > late.truth {
				early, late = late, early
			}
			bounds := early.bound + late.bound
			require.Greater(t, late.truth-early.truth, bounds, "a timer can keep its bound in both")
			assert.GreaterOrEqual(t, early.most, late.least, "no timer can pass both")
			assert.LessOrEqual(t, early.most-late.least-bounds, c.excess)
		})
	}
}

// In the second of these twins, leaps of the tick have come and gone. A timer that is left
// ahead by over its bound would add that to the next leap of both clocks. So the judge
// must accept a reading in the first that is no higher.
func TestATimerMayPayForAllThatCanHaveBeenALeap(t *testing.T) {
	const us, ms, sec, slow = time.Microsecond, time.Millisecond, time.Second, "drift ppm=-400"
	for name, c := range map[string]struct {
		machine string
		twins   [2]world
	}{
		"the lag hides drift before each gain": {"tick_period=10ms", [2]world{
			sixTimes(25*sec, 24_509_900*us, 100*us, millis{50}, millis{-360}).untilRoundTwo().and(slow),
			sixTimes(24_990*ms, 24_500_096_040, 99_960, millis{60}, millis{-360}).untilRoundTwo(),
		}},
		"and before each low tick": {"tick_period=10ms", [2]world{
			sixTimes(25*sec, 24_509_900*us, 100*us, millis{-30, 30}, millis{-60}).untilRoundTwo().and(slow),
			sixTimes(24_990*ms, 24_500_096_040, 99_960, millis{-20, 30}, millis{-60}).untilRoundTwo(),
		}},
		"and before each of many steps that end together": {"tick_period=10ms", [2]world{
			tenSteps(25_007_000_400, 6_001_200, 50_010*ms, -1010*ms, 9990*ms),
			tenSteps(25_002*ms, 6*ms, 50*sec, -sec, 10*sec).and("drift ppm=200"),
		}},
		"the counter drifts as a low tick comes and goes": {"", [2]world{
			readAt(1_000_400*us, 2_000_800*us).under("leap clock=tick at=0.5s by=-3.0004s", "leap clock=tick at=1.5s by=2.9996s"),
			readAt(sec, 2*sec).under("drift ppm=400", "leap clock=tick at=0.5s by=-3s for=1s"),
		}},
		"or a high one": {"", [2]world{
			readAt(1_000_400*us, 2_000_800*us, 9_000_800*us).under("leap clock=tick at=0.5s by=2.9996s", "leap clock=tick at=1.5s by=-3.0004s"),
			readAt(sec, 2*sec, 9*sec).under("drift ppm=400 for=2s", "leap clock=tick at=0.5s by=3s for=1s"),
		}},
		"or a leap of both clocks": {"", [2]world{
			readAt(4*sec, 5_000_400*us, 12_000_400*us).under("leap clock=both at=4.5s by=-3s", "leap clock=tick at=4.5s by=-400us"),
			readAt(sec, 2*sec, 9*sec).under("drift at=1s ppm=400 for=1s", "leap clock=both at=0.5s by=3s for=1s"),
		}},
		"drift hides a fall late in a read": {"", [2]world{
			readAt(2500*us, 9_997_500*us, 10*sec, 10_005*ms).under(slow, "leap clock=tick at=1ms by=3.999ms",
				"preempt at=2.5ms by=2500ns call=2", "leap clock=tick at=2.501ms by=-3.998ms", "leap clock=tick at=9.999s by=-4.001ms",
				"leap clock=tick at=10.001s by=-2us"),
			readAt(2499*us, 9_993_501*us, 9996*ms, 10_000_998*us).under("leap clock=tick at=1ms by=4ms",
				"preempt at=2.499ms by=2499ns call=2", "leap clock=tick at=9.995s by=-4ms"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			one, other := c.twins[0].on(t, c.machine), c.twins[1].on(t, c.machine)
			require.Equal(t, valuesOf(t, one), valuesOf(t, other))
			late, early := accepted(t, one), accepted(t, other)
			require.Greater(t, late.truth-early.truth, 2*late.bound)
			assert.LessOrEqual(t, late.least, early.truth+early.bound)
			assert.Greater(t, late.least, early.truth-6*early.bound, "far more than is needed")
		})
	}
}

// In the second world the counter never lies or drifts. A timer that tells the true time there
// gives the same reading in the first, where the lag has hidden drift before each high tick.
func TestAHighTickDoesNotUseUpEarlierDrift(t *testing.T) {
	const us, ms, sec, machine = time.Microsecond, time.Millisecond, time.Second, "tick_period=10ms"
	drifting := each(25*sec, 24_500_100*us, 24_500_120*us, 24_500_140*us, 24_500_300*us).and("drift ppm=400").under(
		"leap clock=tick at=24.50011s by=50ms", "leap clock=tick at=24.50013s by=-50ms", "leap clock=tick at=24.5002s by=-1s").on(t, machine)
	exact := each(25_010*ms, 24_509_900_040, 24_509_920_048, 24_509_940_056, 24_510_100_120).under(
		"leap clock=tick at=24.50991s by=50ms", "leap clock=tick at=24.50993s by=-50ms", "leap clock=tick at=24.51s by=-1.01s").on(t, machine)
	require.Equal(t, valuesOf(t, exact), valuesOf(t, drifting))
	early, late := accepted(t, drifting), accepted(t, exact)
	assert.GreaterOrEqual(t, early.most, late.truth)
	assert.Less(t, early.most, late.truth+rounds*late.bound, "far more than is needed")
}

// A tick that drifts by 500 ppm slips, and steps back. That looks like a leap that has come
// and gone, and the next gap like a leap of both clocks. Those two must not add up.
func TestATimerMayPayForASlipThatPassesForALeap(t *testing.T) {
	const ms, later, leap, machine = time.Millisecond, 102 * time.Second, 51 * time.Millisecond, "tick_period=1ms"
	slipping := func(first time.Duration) scenario.Scenario {
		return readAt(first, later, later+ms, later+2*ms+leap).under("drift clock=tick ppm=500", "leap clock=tick at=102.0005s by=-51ms").on(t, machine)
	}
	leapt := readAt(2*time.Second-1, later, later+ms, later+2*ms).under(
		"leap clock=tick at=3s by=51ms for=99.0005s", "leap clock=both at=102.0015s by=51ms").on(t, machine)
	require.Equal(t, valuesOf(t, leapt), valuesOf(t, slipping(2*time.Second-1)))

	withinOneLeap := []time.Duration{later + leap, later + leap, later + 2*ms + leap}
	paid, _ := recite(t, slipping(2*time.Second-1), withinOneLeap...)
	assert.Equal(t, verify.Held, paid.Result(verify.Smooth).Status)
	paid, _ = recite(t, slipping(2*time.Second), withinOneLeap...)
	assert.Equal(t, verify.Broken, paid.Result(verify.Smooth).Status, "a slow counter could have shown this gain")
}

// Beside a low tick, smooth demands that a timer carry on by the counter. A leap of
// both clocks by over half a wrap looks the same, so its end must add to its error.
func TestALeapOfOverHalfAWrapCostsMoreThanItsSize(t *testing.T) {
	const leap, wrap, ms = 10 * time.Millisecond, 1 << 24, time.Millisecond
	leapt := readAt(ms, 2*ms).under("leap clock=both at=0.5ms by=10ms for=1ms").on(t, "counter_bits=24")
	low := readAt(ms+leap, 2*ms+wrap).under(fmt.Sprintf("leap clock=tick at=12ms by=-%dns", wrap)).on(t, "counter_bits=24")
	require.Equal(t, valuesOf(t, low), valuesOf(t, leapt))

	carried, _ := recite(t, low, 2*ms+wrap)
	assert.Equal(t, verify.Held, carried.Result(verify.Smooth).Status)
	withinTheLeap, _ := recite(t, low, 2*ms+leap+carried.Bound)
	assert.Equal(t, verify.Broken, withinTheLeap.Result(verify.Smooth).Status)
}

// After a long gap, a smooth timer must be where a coarse tick is. Smooth then makes it
// take that error across a step back, and follow a leap of the counter on top.
func TestASmoothTimerTakesItsErrorAcrossAStep(t *testing.T) {
	const us, ms, tick = time.Microsecond, time.Millisecond, 100 * time.Second
	const early, late = "tick_period=10ms", "tick_period=10ms uptime=10h9ms" // the tick lags by 0 or 9 ms at zero
	status := func(s scenario.Scenario, p verify.Property, readings ...time.Duration) verify.Status {
		v, _ := recite(t, s, readings...)
		return v.Result(p).Status
	}
	slow := readAt(tick+9900*us, tick+10*ms).under("drift ppm=-200 for=94.5s").on(t, early)
	stalled := readAt(tick+9900*us, tick+19_900*us).under("drift ppm=-200 for=94.5s", "leap at=100.015s by=-9.9ms").on(t, early)
	honest := readAt(tick-8900*us, tick+ms, tick+20_900*us).under("drift ppm=-100 for=1s", "leap clock=tick at=99.995s by=-1.01s").on(t, late)
	leapt := readAt(tick-9*ms, tick+900*us, tick+ms).under("leap clock=tick at=99.995s by=-1s", "leap at=100.00095s by=19.8ms").on(t, late)
	require.Equal(t, valuesOf(t, slow), valuesOf(t, stalled))
	require.Equal(t, valuesOf(t, honest), valuesOf(t, leapt))
	first, other := valuesOf(t, slow), valuesOf(t, honest)
	require.Equal(t, [2]uint64{first[3] - first[0], first[4]}, [2]uint64{other[3] - other[0], other[4]}, "only the counter's start differs")

	// A first reading that is so far below the tick leaves no second one.
	const tooLow = tick - 300*us
	assert.Equal(t, verify.Broken, status(slow, verify.Smooth, tooLow, tooLow+150*us))
	assert.Equal(t, verify.Broken, status(stalled, verify.Bounded, tooLow, tooLow+150*us))

	// And after a higher one, smooth demands a last reading that is far outside the bound.
	assert.Equal(t, verify.Broken, status(honest, verify.Smooth, tooLow, tooLow+9900*us, tooLow+29_700*us))
	assert.Equal(t, verify.Held, status(honest, verify.Smooth, tick, tick+9900*us, tick+29_800*us))
	assert.NotEqual(t, verify.Broken, status(leapt, verify.Bounded, tick, tick+9900*us, tick+29_800*us))
	assert.Equal(t, verify.Broken, status(leapt, verify.Bounded, tick, tick+9900*us, tick+31_100*us))
}

// A fast path reads the tick alone, its next check is preempted, and the tick steps
// back. The counter may have drifted by 40 µs, or the check met the tick that much sooner.
func TestALongCheckHidesDriftFromAFastPath(t *testing.T) {
	const us, ms = time.Microsecond, time.Millisecond
	var values [2][]uint64
	for i, w := range []world{
		readAt(100*ms, 101*ms, 103*ms).under("drift ppm=400 for=100ms", "preempt at=101ms by=40us call=1", "preempt at=101ms by=1ms call=2", "leap clock=tick at=102.5ms by=-1s"),
		readAt(100*ms, 101040*us, 103040*us).under("preempt at=101.04ms by=1040us call=2", "leap clock=tick at=102.5ms by=-1.00004s"),
	} {
		v, err := verify.Run(verify.Subject{Window: 20 * us, New: func(src source.Source) (verify.Timer, error) {
			values[i] = nil
			r := &reciter{src: src, readings: []time.Duration{100 * ms, 101040 * us, 103040 * us}, values: &values[i]}
			r.Reset()
			r.tickOnly = true
			return r, nil
		}}, w.on(t, ""), nil)
		require.NoError(t, err)
		assert.Equal(t, verify.Held, v.Result(verify.Smooth).Status, w.faults)
	}
	assert.Equal(t, values[0], values[1])
}
