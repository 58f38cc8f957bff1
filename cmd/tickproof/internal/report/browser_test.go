package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/faults"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/verify"
)

func TestInChromium(t *testing.T) {
	b := startBrowser(t)
	t.Run("catalogue", func(t *testing.T) { testCatalogue(t, b) })
	t.Run("marks", func(t *testing.T) { testMarks(t, b) })
	t.Run("spike", func(t *testing.T) { testSpike(t, b) })
	t.Run("limits", func(t *testing.T) { testLimits(t, b) })
	t.Run("crosses", func(t *testing.T) { testCrosses(t, b) })
	t.Run("keys", func(t *testing.T) { testKeys(t, b) })
	t.Run("crowded faults", func(t *testing.T) { testCrowdedFaults(t, b) })
	t.Run("no timers", func(t *testing.T) { testNoTimers(t, b) })
	t.Run("leap second", func(t *testing.T) { testLeapSecond(t, b) })
	t.Run("steps back", func(t *testing.T) { testStepsBack(t, b) })
	t.Run("thinned reads", func(t *testing.T) { testThinnedReads(t, b) })
	t.Run("narrow tip", func(t *testing.T) { testNarrowTip(t, b) })
	t.Run("program", func(t *testing.T) { testProgram(t, b) })
	t.Run("table", func(t *testing.T) { testTable(t, b) })
	t.Run("paper", func(t *testing.T) { testPaper(t, b) })
	t.Run("hostile text", func(t *testing.T) { testHostileText(t, b) })
}

// plot selects the area within the axes of the first chart.
const plot = ".u-over"

// ink returns where a figure's canvas has one of the style sheet's colours, above
// some share of its height. The places are shares of the plot's width.
func (b *browser) ink(figure, colour string, above float64) []float64 {
	return eval[[]float64](b, fmt.Sprintf(`((figure, colour, above) => {
		const canvas = figure.querySelector("canvas"), plot = figure.querySelector(".u-over"), places = [];
		const want = getComputedStyle(figure).getPropertyValue(colour).match(/\w\w/g).map(hex => parseInt(hex, 16));
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const {data, width} = copy.getImageData(0, 0, canvas.width, canvas.height * above);
		for (let i = 0; i < data.length; i += 4) {
			if ([0, 1, 2].every(c => Math.abs(data[i+c] - want[c]) < 12) && data[i+3] > (want[3] ?? 255) / 2)
				places.push((i / 4 %% width - plot.offsetLeft) / plot.offsetWidth);
		}
		return [...new Set(places)].sort((a, b) => a - b);
	})($(%q), "--%s", %g)`, figure, colour, above))
}

// hover returns the tip's words at a place in the first chart.
func (b *browser) hover(across, down float64) string {
	b.mouse(plot)("mouseMoved", across, down)
	return b.tip()
}

func (b *browser) tip() string {
	return strings.Join(strings.Fields(eval[string](b, `$(".tip:not([hidden])").innerText`)), " ")
}

// assertAt checks that there is ink, and all of it near one place.
func assertAt(t *testing.T, want float64, places []float64) {
	t.Helper()
	if assert.NotEmpty(t, places) {
		assert.InDelta(t, want, places[0], 0.01)
		assert.InDelta(t, want, places[len(places)-1], 0.01)
	}
}

func testCatalogue(t *testing.T, b *browser) {
	cases := catalogue(t)
	page := render(t, "catalogue", cases...)
	assert.Less(t, len(page), maxPageBytes)
	b.visit(t, page, func() {
		assert.Equal(t, 4*len(cases), eval[int](b, `$$("td a").filter(a => $(a.hash).matches("figure")).length`))
		assert.Equal(t, 4, eval[int](b, `new Set($$(".key i").map(i => getComputedStyle(i, "::before").content)).size`),
			"each status has a shape of its own")

		name := cases[len(cases)-1].Scenario.Name
		last := "#" + name + "--tick"
		assert.Zero(t, eval[int](b, `$$("`+last+` canvas").length`), "charts are drawn lazily")
		b.click("tbody tr:last-child td:last-child a")
		assert.NotEmpty(t, b.ink(last, "timer", 1))
		assert.Equal(t, "tick in "+name, eval[string](b, `$$("h2, h3").find(h => h.getBoundingClientRect().top >= 0 && h.closest(":target")).innerText`))
	})
}

func testMarks(t *testing.T, b *browser) {
	s := scenario.Scenario{
		Reads:  scenario.Reads{For: 4 * time.Second},
		Faults: []faults.Fault{faults.Leap{At: time.Second, By: 5 * time.Second}},
	}
	b.visit(t, render(t, "marks", simulate(t, s, "clamp")), func() {
		for _, theme := range []string{"dark", "light"} {
			b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": "`+theme+`"}]}`)
			assertAt(t, 0.25, b.ink("figure", "fault", 1))
			assertAt(t, 0.25, b.ink("figure", "broken", 1))
			assert.Greater(t, len(b.ink("figure", "counter", 1)), 500)
			assert.Greater(t, len(b.ink("figure", "band", 1)), 500)
		}
		assert.Regexp(t, `^true time 3\S*s read \d+ reading 8\S*s error \+5s bound ±\S+ raw counter \+5s$`, b.hover(0.76, 0.5))

		b.click(".violation button")
		assertAt(t, 0.5, b.ink("figure", "broken", 1))
	})
}

func testSpike(t *testing.T, b *browser) {
	b.visit(t, render(t, "spike", longRun()), func() {
		spike := func() []float64 { return b.ink("figure", "timer", 0.2) }
		assertAt(t, 0.6, spike())
		assert.Regexp(t, `^true time 1h40m read \d+ reading 0 error \+3s bound ±30ms$`, b.hover(0.603, 0.05))

		b.drag(0.5, 0.9)
		assertAt(t, 0.25, spike())
		b.click(".linear")
		assertAt(t, 0.25, b.ink("figure", "timer", 0.7))
		b.click(".reset")
		assertAt(t, 0.6, spike())
	})
}

func testLimits(t *testing.T, b *browser) {
	b.visit(t, render(t, "limits", limits()), func() {
		assert.Contains(t, b.hover(0.25, 0.05), "reading 106751d23h47m16.854775807s error +292.5y bound ±292.5y")
		assert.Contains(t, b.hover(0.5, 0.95), "reading -106751d23h47m16.854775808s error -292.5y bound not promised")
		assert.Contains(t, b.hover(0.99, 0.5), "read 3 reading 1.000000007s error +7ns bound ±9ns")
		b.click(".linear")
		for range 9 { // deeper than floating point can go
			b.drag(0.9, 0.912)
		}
		assert.False(t, eval[bool](b, `$(".reset").disabled`))
		assert.NotEmpty(t, b.ink("figure", "timer", 1))
	})
}

func testHostileText(t *testing.T, b *browser) {
	const hostile = "</title></script><!--<script>window.ran=1</script>\"'><img src=x onerror=ran=1>{{.}}${ran=1}&lt;\u2028\u202e\x00"
	verdict := verify.Verdict{Results: []verify.Result{
		{Property: verify.Live, Status: verify.Broken, Detail: hostile},
		{Property: verify.Smooth, Status: verify.NotPromised, Detail: hostile},
	}}
	curve := curveOf(verify.Reading{}, verify.Reading{Index: 1, Call: time.Second})
	page, err := (&Result{
		Title: hostile, Program: hostile, Summary: []Statement{{Good, hostile}, {Remark, "output\n" + hostile}}, Warnings: []string{hostile},
		Cases: []Case{{
			Scenario: scenario.Scenario{Name: hostile, Story: hostile}, Facts: []Fact{{"story", hostile}}, Command: hostile, File: hostile,
			Runs: []Run{{Timer: hostile, Verdict: verdict, Curve: curve}, {NoVerdict: hostile}},
		}},
	}).Page()
	require.NoError(t, err)
	b.visit(t, page, func() {
		assert.Contains(t, eval[string](b, `$(".scenario").textContent`), `story = "</title></script>`)
		for _, selector := range []string{
			"title", "h1", ".is-good", ".warning", ".timer", "tbody th", "h2", ".facts dd", ".command", "h3",
			".facts .command", ".quoted", "summary code",
			".violation", ".told:not(.violation)", ".told:has(.no-verdict)",
		} {
			assert.Contains(t, eval[string](b, fmt.Sprintf("$(%q).textContent", selector)), text.Safe(hostile))
		}
		assert.Equal(t, 1, eval[int](b, `$$("script, img").length`))
		assert.False(t, eval[bool](b, `"ran" in window`))
		assert.NotEmpty(t, b.ink("figure", "timer", 1))
	})
}

// twoSmallSteps breaks monotonic at read 1000, with a step that is lost among its
// neighbours on the chart, and bounded at read 3000.
func twoSmallSteps(t *testing.T) Case {
	s := named("steps", faults.Leap{At: time.Second, By: -1100 * time.Microsecond}, faults.Leap{At: 3 * time.Second, By: time.Second})
	s.Reads.For = 4 * time.Second
	return simulate(t, s, "naive")
}

func testCrosses(t *testing.T, b *browser) {
	b.visit(t, render(t, "crosses", twoSmallSteps(t)), func() {
		b.click(".plot")
		b.press("Home", "x")
		down := eval[[]float64](b, `[parseFloat($(".ring").style.translate.split(" ")[1]) / $(".u-over").clientHeight]`)[0]
		b.press("End")
		for _, across := range []float64{0.247, 0.25, 0.253} {
			assert.Regexp(t, `^true time 1s read 1000 reading 998.9ms .* breaks monotonic$`, b.hover(across, down))
		}
		assert.NotContains(t, b.hover(0.27, down), "breaks")
	})
}

func testKeys(t *testing.T, b *browser) {
	b.visit(t, render(t, "keys", twoSmallSteps(t)), func() {
		b.mouse("h1")("mouseMoved", 0, 0)
		for tabs := 0; !eval[bool](b, `document.activeElement.matches(".plot")`); tabs++ {
			require.Less(t, tabs, 10)
			b.press("Tab")
		}
		assert.Contains(t, b.tip(), "read 1000 ", "it starts at the first violation")
		for _, step := range [][2]string{
			{"ArrowLeft", "read 999 reading 999ms"}, {"ArrowRight", "read 1000 "}, {"PageDown", "read 1200 "}, {"PageUp", "read 1000 "},
			{"x", "breaks bounded"}, {"+", "read 3000 "}, {"PageDown", "read 3050 "}, {"Home", "read 0 "}, {"0", "read 0 "}, {"End", "read 4000 "},
		} {
			b.press(step[0])
			assert.Contains(t, b.tip(), step[1], step[0])
		}
		assert.Contains(t, eval[string](b, `$("[role=status]").textContent`), "read 4000, reading 4.9989s")
		b.press("Tab")
		assert.True(t, eval[bool](b, `$(".tip").hidden`))
	})
}

func testCrowdedFaults(t *testing.T, b *browser) {
	const crowd = 500
	s := scenario.Scenario{Reads: scenario.Reads{For: crowd * time.Millisecond}}
	for i := range time.Duration(crowd) {
		s.Faults = append(s.Faults, faults.Leap{At: (i + 1) * time.Millisecond, By: time.Second})
	}
	b.visit(t, render(t, "crowd", simulate(t, s, "naive")), func() {
		b.mouse(".plot")
		eval[bool](b, `(context => {
			const {roundRect, fillText} = context;
			window.drawn = [];
			context.roundRect = function (left, top, width, height) {
				if (height === 16) drawn.push({left, right: left + width});
				roundRect.apply(this, arguments);
			};
			context.fillText = function (label, x, y) {
				if (y < 0) drawn.at(-1).label = label;
				fillText.apply(this, arguments);
			};
			return $(".linear").click() ?? true;
		})(CanvasRenderingContext2D.prototype)`)
		assert.Greater(t, eval[int](b, `drawn.length`), 10)
		assert.Zero(t, eval[int](b, `drawn.filter((badge, i) => badge.left < drawn[i-1]?.right).length`), "badges overlap")
		assert.Equal(t, crowd, eval[int](b, `drawn.reduce((n, {label}) => n + label.split(",").length + Number(label.split("+")[1] ?? 0), 0)`))

		eval[bool](b, `$(".faults button").focus() ?? true`)
		b.press("ArrowRight")
		assert.Equal(t, "leap at=2ms by=1s", eval[string](b, `document.activeElement.innerText`))
		b.press("Tab")
		assert.False(t, eval[bool](b, `document.activeElement.matches(".faults *")`), "the list is one stop")
	})
}

func testThinnedReads(t *testing.T, b *browser) {
	// The counter keeps other reads than the timer, with an error of 0 or -15 ms at each.
	counter, timer := new(Curve), new(Curve)
	for i := range int64(10_000) {
		r := verify.Reading{Index: i, Call: time.Duration(i) * time.Millisecond}
		switch i % 100 {
		case 0:
			timer.Observe(r)
		case 50:
			r.Error = -15 * time.Millisecond
			counter.Observe(r)
		}
	}
	c := Case{Reference: "true time", Clocks: Clocks{Counter: counter}, Runs: []Run{{Timer: "thinned", Curve: timer}}}
	b.visit(t, render(t, "thinned", c), func() {
		b.drag(0.5, 0.6)
		assert.Less(t, len(b.ink("figure", "timer", 1)), 100, "a line crosses reads that were left out")
		assert.NotEmpty(t, b.ink("figure", "timer", 1))
		assert.True(t, eval[bool](b, `$(".thinned").checkVisibility()`))
		for across := 0.4; across < 0.6; across += 0.025 {
			assert.Regexp(t, `^true time \S+ read \d+(00 reading 0 error 0 bound not promised|50 raw counter -15ms)$`, b.hover(across, 0.5))
		}
	})
	b.visit(t, render(t, "whole", twoSmallSteps(t)), func() {
		b.drag(0.5, 0.55)
		assert.False(t, eval[bool](b, `$(".thinned").checkVisibility()`))
	})
}

func testNarrowTip(t *testing.T, b *browser) {
	const inView = `(([ring, tip]) =>
		(tip.left >= ring.right || tip.right <= ring.left || tip.top >= ring.bottom || tip.bottom <= ring.top) &&
		tip.left >= 0 && tip.right <= innerWidth)($$(".ring, .tip").map(e => e.getBoundingClientRect()))`
	b.visit(t, render(t, "narrow", twoSmallSteps(t)), func() {
		b.resize(360, 700)
		for across := 0.02; across < 1; across += 0.12 {
			words := b.hover(across, 0.5)
			assert.True(t, eval[bool](b, inView), words)
		}
	})
}

func testProgram(t *testing.T, b *browser) {
	command := "./stopwatch" + strings.Repeat(" --a-long-argument", 20)
	result := &Result{Title: "hunt", Program: command, Cases: []Case{{
		Scenario: named("found", faults.Leap{Clock: faults.Wall, Read: 2, By: -time.Second}), File: "found.toml",
	}}}
	result.Quote("Its last lines:", []string{"lap\ttook", "    1   -0.98 s", "    ^", strings.Repeat("wide ", 100)})
	page, err := result.Page()
	require.NoError(t, err)
	b.visit(t, page, func() {
		b.resize(360, 700)
		assert.Equal(t, command, eval[string](b, `$(".command").innerText`))
		assert.Regexp(t, "^  lap     took\n      1   -0.98 s\n      \\^\n", eval[string](b, `$(".quoted").innerText`))
		assert.Contains(t, eval[string](b, `getComputedStyle($(".quoted")).fontFamily`), "monospace")
		assert.Equal(t, "The scenario, to save as found.toml", eval[string](b, `$("summary").innerText`))
		assert.Contains(t, eval[string](b, `$(".faults").innerText`), "the date went back 1 s at its second read")
		assert.True(t, eval[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "the page scrolls sideways")
	})
}

func testNoTimers(t *testing.T, b *browser) {
	b.visit(t, render(t, "no timers", Case{Scenario: named("log", faults.Leap{At: time.Second, By: -time.Second})}), func() {
		assert.Equal(t, "leap at=1s by=-1s", eval[string](b, `$(".faults code").innerText`))
		assert.Zero(t, eval[int](b, `$$("table, button, figure").length`))
	})
}

// manyRuns has a table that is taller than a window, and no readings.
func manyRuns(timers int) []Case {
	cases := make([]Case, 40)
	for i := range cases {
		cases[i].Scenario.Name = fmt.Sprint("a-scenario-with-a-long-name-", i)
		for j := range timers {
			cases[i].Runs = append(cases[i].Runs, Run{Timer: fmt.Sprint("timer-", j)})
		}
	}
	return cases
}

func testTable(t *testing.T, b *browser) {
	// inView is true if nothing covers either end of an element.
	const inView = `(element => {
		const {left, right, top, bottom} = element.getBoundingClientRect();
		return [left + 3, right - 3].every(x => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
	})`
	b.visit(t, render(t, "table", manyRuns(3)...), func() {
		for _, width := range []int{1280, 390} {
			b.resize(width, 600)
			assert.True(t, eval[bool](b, `document.documentElement.scrollWidth <= innerWidth`), "the page scrolls sideways")
			eval[bool](b, `$("tbody tr:last-child td:last-child a").focus() ?? true`)
			for range 5 {
				b.press("Shift+Tab")
				assert.True(t, eval[bool](b, inView+`(document.activeElement)`), "the focus is hidden at %d px", width)
				assert.True(t, eval[bool](b, inView+`($("thead th"))`), "the header is hidden at %d px", width)
			}
		}
	})
}

func testPaper(t *testing.T, b *browser) {
	c := twoSmallSteps(t)
	c.Runs = slices.Repeat(c.Runs, 7)
	b.visit(t, render(t, "paper", c), func() {
		b.call("Emulation.setEmulatedMedia", `{"features": [{"name": "prefers-color-scheme", "value": "dark"}]}`)
		eval[bool](b, `dispatchEvent(new Event("beforeprint"))`)
		b.call("Emulation.setEmulatedMedia", `{"media": "print", "features": [{"name": "prefers-color-scheme", "value": "dark"}]}`)
		b.resize(700, 1000) // A4, less its margins
		assert.Equal(t, 14, eval[int](b, `$$("td, canvas").length`))
		assert.Zero(t, eval[int](b, `$$("td, td span, canvas").filter(e => e.getBoundingClientRect().right > innerWidth).length`), "cut off")
		assert.NotEmpty(t, b.ink("figure:last-child", "timer", 1))
	})
}
