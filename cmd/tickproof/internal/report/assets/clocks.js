// A ClocksChart draws how far each clock is ahead. Its scale is always linear: on the
// other, the tick's honest lag would be nearly as tall as a leap of a second.
class ClocksChart extends Chart {
  scale = LINEAR;
  #lines;
  #main;

  get lines() {
    const {tick, wall} = this.figure.dataset;
    return (this.#lines ??= [
      {ink: "counter", width: 4, points: this.view.counter},
      {ink: "tick", width: 1, points: decode(tick)},
      {ink: "wall", width: 1.5, points: decode(wall)},
    ]);
  }

  // main is the clock that strays furthest.
  get main() {
    const worst = curve => curve.reduce((most, p) => Math.max(most, Math.abs(p.error)), -1);
    return (this.#main ??= this.lines.map(line => line.points).reduce((a, b) => (worst(a) > worst(b) ? a : b)));
  }

  extent() {
    const errors = this.lines.flatMap(({points}) => within(points, ...this.view.range)).map(p => p.error);
    return [errors.reduce((a, b) => Math.min(a, b), -1e3), errors.reduce((a, b) => Math.max(a, b), 1e3)];
  }

  describe(point) {
    const [counter, tick, wall] = this.lines.map(({points}) => beside(points, point));
    const date = wall && timeOfDay(this.figure.dataset.origin, wall.value);
    return [
      counter && ["counter", signed(counter.error)],
      tick && ["tick", signed(tick.error)],
      wall && ["wall clock", signed(wall.error)],
      date && ["it showed", date],
    ];
  }
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

// timeOfDay spells the date that is some nanoseconds, a BigInt, after a second since 1970.
// It gives nothing for one that was too far off for a curve to hold.
function timeOfDay(origin, after) {
  if (after >= 2n ** 63n - 1n || after <= -(2n ** 63n)) return "";
  const second = BigInt(SECOND), fraction = (after % second + second) % second;
  const date = new Date(1000 * (Number(origin) + Number((after - fraction) / second)));
  const digits = ("." + String(fraction).padStart(9, "0")).replace(/\.?0*$/, "");
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.toISOString().slice(-13, -5)}${digits}`;
}
