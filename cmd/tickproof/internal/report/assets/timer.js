// A TimerChart draws one timer's error, over the raw counter's and the band that it promises.
class TimerChart extends Chart {
  #timer;

  constructor(figure, view) {
    super(figure, view);
    this.violations = [...figure.querySelectorAll(".violation")].map(item => {
      const {property, read, at, error} = item.dataset;
      item.querySelector("button").onclick = () => view.zoomAround(Number(at), Number(at));
      return {property, read: Number(read), at: Number(at), error: Number(error)};
    });
  }

  get main() { return (this.#timer ??= decode(this.figure.dataset.curve)); }
  get lines() { return [{ink: "counter", width: 4, points: this.view.counter}, {ink: "timer", width: 1.5, points: this.main}]; }
  get scale() { return this.view.scale; }

  // On the logarithmic scale the timers of a section share one extent, to be compared.
  // On the linear scale each chart fits its timer.
  extent() {
    const {range, timers, counter} = this.view, shared = this.scale === SYMLOG;
    const curves = shared ? [counter, ...timers.map(chart => chart.main)] : [this.main];
    let low = -1e3, high = 1e3;
    for (const {error, bound} of curves.flatMap(curve => within(curve, ...range))) {
      const band = shared ? bound : 0;
      low = Math.min(low, error, -band);
      high = Math.max(high, error, band);
    }
    return [low, high];
  }

  describe(point) {
    const answered = "value" in point;
    const timer = answered && beside(this.main, point), counter = beside(this.view.counter, point);
    const broken = this.violations.filter(v => sameRead(v, point)).map(v => v.property).join(", ");
    return [
      timer && ["reading", exactly(timer.value)],
      timer && ["error", signed(timer.error)],
      timer && ["bound", timer.bound ? "±" + rounded(timer.bound) : "not promised"],
      counter && ["raw counter", signed(counter.error)],
      broken && ["breaks", broken],
    ];
  }
}
