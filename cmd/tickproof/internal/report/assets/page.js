// A View is what the charts of one section share: the counter, the faults, the
// stretch of time that they show, and the scale.
class View {
  scale = SYMLOG;
  #counter;
  #zoom = null;

  constructor(section) {
    this.section = section;
    this.time = section.dataset.time;
    this.timers = [...section.querySelectorAll(".figures figure")].map(figure => new TimerChart(figure, this));
    this.charts = [...section.querySelectorAll(".clocks")].map(figure => new ClocksChart(figure, this)).concat(this.timers);
    this.faults = [...section.querySelectorAll(".faults li")].map((item, i) => {
      const from = Number(item.dataset.from), to = Number(item.dataset.to);
      item.querySelector("button").onclick = () => this.zoomAround(from, to < this.end ? to : from);
      return {from, to, number: i + 1};
    }).sort((a, b) => a.from - b.from);
    oneTabStop([...section.querySelectorAll(".faults button")]);

    this.reset = section.querySelector(".reset");
    this.reset.onclick = () => this.#show(null);
    for (const {box} of this.charts) box.ondblclick = this.reset.onclick;
    section.querySelector(".linear").onchange = ({target}) => {
      this.scale = target.checked ? LINEAR : SYMLOG;
      this.#show(this.#zoom);
    };
  }

  get counter() { return (this.#counter ??= decode(this.section.dataset.counter)); }
  get range() { return this.#zoom ?? [0, this.end]; }

  // end counts violations too: a read that panicked is on no curve.
  get end() {
    const points = [this.counter.at(-1), ...this.charts.flatMap(chart => [chart.main.at(-1), ...chart.violations])];
    return Math.max(1e3, ...points.map(point => point?.at ?? 0));
  }

  // zoom stops short of the depth at which floating point could not tell pixels apart.
  zoom(min, max) {
    const width = clamp(max - min, Math.max(10, max * 1e-12), this.end);
    const from = clamp(min, 0, this.end - width);
    this.#show([from, from + width]);
  }

  zoomAround(from, to) {
    const margin = Math.max((to - from) / 4, this.end / 100);
    this.zoom(from - margin, to + margin);
  }

  #show(zoom) {
    this.#zoom = zoom;
    this.reset.disabled = !zoom;
    // uPlot may still be handling the drag that led here, and must outlive that.
    queueMicrotask(() => this.charts.forEach(chart => chart.redraw()));
  }
}

const views = [...document.querySelectorAll("section:has(.plot)")].map(section => new View(section));
const charts = new Map(views.flatMap(view => view.charts).map(chart => [chart.box, chart]));

const nearWindow = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) charts.get(target).show();
    else if (!printing()) charts.get(target).hide();
  }
}, {rootMargin: "600px"});

const resized = new ResizeObserver(entries => entries.forEach(({target}) => charts.get(target).redraw()));

for (const box of charts.keys()) {
  nearWindow.observe(box);
  resized.observe(box);
}
matchMedia("(prefers-color-scheme: dark)").onchange = () => charts.forEach(chart => chart.redraw());

// A canvas keeps the width and the colours that it was drawn with, so every chart is
// drawn afresh for paper.
const printing = () => document.documentElement.classList.contains("printing");
addEventListener("beforeprint", () => {
  document.documentElement.classList.add("printing");
  charts.forEach(chart => chart.show());
});
addEventListener("afterprint", () => {
  document.documentElement.classList.remove("printing");
  charts.forEach(chart => chart.redraw());
});
