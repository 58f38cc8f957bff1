// A Chart draws one figure. It holds a canvas only while it is near the window.
// Each kind of chart adds:
//   lines, each {ink, width, points}, from back to front
//   main, the points that the keys step through
//   scale and extent, which lay out the upright axis
//   describe, which gives a tip its rows
class Chart {
  violations = [];

  constructor(figure, view) {
    this.figure = figure;
    this.view = view;
    this.box = figure.querySelector(".plot");
    this.resets = figure.dataset.resets.split(" ").filter(Boolean).map(Number);
    this.tip = new Tip(this);
    listenToKeys(this);
  }

  // crosses are the points that broke a property. A read that panicked is on no curve.
  get crosses() { return this.violations.map(v => this.main.find(p => sameRead(p, v)) ?? v); }

  x(at) { return this.plot.valToPos(at, "x"); }
  y(error) { return this.plot.valToPos(this.scale.height(error), "y"); }

  show() {
    this.hide();
    this.plot = new uPlot(this.options(), columns(this.lines.map(line => line.points), this.scale), this.box);
    this.figure.querySelector(".thinned").hidden = this.lines.every(({points}) => gaps(this, points).every(isPause));
  }

  hide() {
    this.plot?.destroy();
    this.plot = null;
  }

  redraw() {
    if (this.plot) this.show();
  }

  heights() {
    const [low, high] = this.extent().map(this.scale.height);
    const margin = (high - low) * 0.06;
    return [low - margin, high + margin];
  }

  axes() {
    const {scale} = this;
    const axis = () => ({
      font: FONT,
      stroke: colour("muted"),
      ticks: {show: false},
      grid: {stroke: colour("grid"), width: 1},
      incrs: [1e21], // unused, but uPlot hides an axis unless one of these is wide enough
    });
    // Longer labels need more room, and their length is known only by trying.
    const times = (plot, _, min, max) => {
      const fine = multiples(min, max, this.box.clientWidth / 60);
      const longest = Math.max(0, ...fine.map(at => instant(at).length));
      return multiples(min, max, Math.max(2, this.box.clientWidth / (48 + 7 * longest)));
    };
    const errors = (plot, _, min, max) => scale.marks(min, max);
    return [
      {...axis(), size: 26, splits: times, values: (_, marks) => marks.map(instant)},
      {...axis(), size: 60, splits: errors, values: (_, marks) => marks.map(y => signed(Math.round(scale.error(y)), 3))},
    ];
  }

  // series leaves out the gaps, for drawGaps, but not the nulls that columns put in.
  series({ink, width, points}) {
    const pixels = plot => gaps(this, points).map(pair => {
      const [from, to] = pair.map(point => clamp(plot.valToPos(point.at, "x", true), -1e5, 1e5));
      return [from + width / 2, to - width / 2];
    });
    return {stroke: colour(ink), width, gaps: pixels, points: {show: false}};
  }

  options() {
    const zoom = plot => {
      const {left, width} = plot.select;
      if (width > 0) this.view.zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
    };
    // uPlot draws a moment later, by when a newer plot may have taken this one's place.
    const marks = (...layers) => layers.map(draw => (plot, series) => plot === this.plot && draw(this, series));
    const {range} = this.view, heights = this.heights();
    return {
      width: this.box.clientWidth,
      height: this.box.clientHeight,
      padding: [LANE, MARGIN, 0, 0],
      legend: {show: false},
      cursor: {y: false, points: {show: false}, drag: {setScale: false, dist: 4}, bind: {dblclick: () => null}},
      scales: {x: {time: false, range: () => range}, y: {range: () => heights}},
      axes: this.axes(),
      series: [{}, ...this.lines.map(line => this.series(line))],
      plugins: [this.tip.plugin()],
      hooks: {
        drawClear: marks(drawBand),
        drawAxes: marks(drawFaults, drawResets),
        drawSeries: marks((chart, series) => drawGaps(chart, chart.lines[series - 1])),
        draw: marks(drawViolations),
        setSelect: [zoom],
      },
    };
  }
}
