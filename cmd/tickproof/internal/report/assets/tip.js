// The values of one read, under the pointer or where the keys have led.

const REACH = 8; // pixels to either side within which the pointer catches a spike

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), {className, textContent: text});
}

// nearest returns the point to describe: a cross under the pointer, or the closest
// within reach, or else the closest in time. The main line's wins a tie.
function nearest(chart, left, top) {
  const {min, max} = chart.plot.scales.x, height = chart.plot.over.clientHeight;
  const closest = (points, limit, y) => {
    let best;
    for (const point of points) {
      if (point.at < min || point.at > max) continue;
      const across = Math.abs(chart.x(point.at) - left);
      const distance = across > REACH ? 1e6 + across : Math.hypot(across, y(chart.y(point.error)) - top);
      if (distance < limit) [best, limit] = [point, distance];
    }
    return best;
  };
  return closest(chart.crosses, REACH, y => clamp(y, 0, height))
    ?? closest([chart.main, ...chart.lines.map(line => line.points)].flat(), Infinity, y => clamp(y, -1e5, 1e5));
}

// rowsOf returns the rows of a tip, each a label and a value.
const rowsOf = (chart, point) => [[chart.view.time, instant(point.at)], ["read", point.read], ...chart.describe(point).filter(Boolean)];

// placeBeside returns the corner of a tip that leaves its point in view: to one side,
// or else below or above, even if that takes it out of the plot.
function placeBeside(x, y, tip, over) {
  const gap = 14, {offsetWidth: width, offsetHeight: height} = tip, edge = -over.offsetLeft;
  const level = clamp(y - height / 2, 0, over.clientHeight - height);
  if (x + gap + width < over.clientWidth) return [x + gap, level];
  if (x - gap - width >= edge) return [x - gap - width, level];
  const left = Math.max(edge, Math.min(x - width / 2, over.clientWidth - width));
  return [left, y < over.clientHeight / 2 ? y + gap : y - gap - height];
}

// A Tip rings one point of a chart, and tells its values.
class Tip {
  ring = element("div", "ring");
  list = element("dl", "tip");
  chosen = null; // by the keys; it stays while the pointer is elsewhere

  constructor(chart) { this.chart = chart; }

  plugin() {
    const follow = plot => {
      if (plot !== this.chart.plot) return;
      const {left, top} = plot.cursor;
      plot.over.append(this.ring, this.list);
      this.#show(left >= 0 ? nearest(this.chart, left, top) : this.chosen);
    };
    return {hooks: {ready: follow, setCursor: follow}};
  }

  choose(point) {
    this.chosen = point;
    if (this.chart.plot?.status) this.#show(point);
    if (point) document.querySelector(".spoken").textContent = rowsOf(this.chart, point).map(row => row.join(" ")).join(", ");
  }

  #show(point) {
    const {chart, ring, list} = this, {over} = chart.plot, [min, max] = chart.view.range;
    ring.hidden = list.hidden = !point || point.at < min || point.at > max;
    if (list.hidden) return;
    const x = chart.x(point.at), y = clamp(chart.y(point.error), 0, over.clientHeight);
    list.replaceChildren(...rowsOf(chart, point).flatMap(([label, value]) => [element("dt", "", label), element("dd", "", value)]));
    ring.style.translate = `${x}px ${y}px`;
    list.style.translate = placeBeside(x, y, list, over).map(n => n + "px").join(" ");
  }
}
