// Durations, in nanoseconds: how they are spelled, and where an axis marks them.

const SECOND = 1e9, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR, YEAR = 365 * DAY;
const UNITS = [["y", YEAR], ["d", DAY], ["h", HOUR], ["m", MINUTE], ["s", SECOND], ["ms", 1e6], ["us", 1e3], ["ns", 1]];

// rounded spells a duration to so many figures. As in the table, 90s is not 1.5m.
function rounded(ns, figures = 4) {
  const unit = UNITS.find(([, size]) => Math.abs(ns) >= (size > SECOND ? 2 * size : size));
  return unit ? Number((ns / unit[1]).toPrecision(figures)) + unit[0] : "0";
}

const signed = (ns, figures) => (ns >= 1 ? "+" : "") + rounded(ns, figures);

// instant spells a time in full, so that the marks of a deep zoom still differ.
const instant = ns => (ns < SECOND ? rounded(ns, 9) : inWholeUnits(ns));

function inWholeUnits(ns) {
  let spelled = "";
  for (const [name, size] of [["d", DAY], ["h", HOUR], ["m", MINUTE]]) {
    const rest = ns % size;
    if (ns >= size) spelled += Math.round((ns - rest) / size) + name;
    ns = rest;
  }
  return ns ? spelled + Number((ns / SECOND).toFixed(9)) + "s" : spelled;
}

// exactly spells a BigInt to the nanosecond.
function exactly(ns) {
  if (ns < 0n) return "-" + exactly(-ns);
  const day = BigInt(DAY), rest = Number(ns % day);
  return ns < day ? instant(rest) : ns / day + "d" + inWholeUnits(rest);
}

const decades = (unit, count) => Array.from({length: count}, (_, i) => [1, 2, 5].map(n => n * 10 ** i * unit)).flat();

// STEPS are the round distances between the marks of an axis.
const STEPS = [
  ...decades(1, 10),
  ...[10, 15, 30].map(n => n * SECOND),
  ...[1, 2, 5, 10, 15, 30].map(n => n * MINUTE),
  ...[1, 2, 3, 6, 12].map(n => n * HOUR),
  ...decades(DAY, 3),
  ...decades(YEAR, 3).slice(1),
];

// multiples returns at most so many round durations from min to max.
function multiples(min, max, most) {
  const step = STEPS.find(step => (max - min) / step < most) ?? STEPS.at(-1);
  const first = Math.ceil(min / step);
  return Array.from({length: Math.floor(max / step) - first + 1}, (_, i) => (first + i) * step);
}

// A scale maps an error to a height and back, and marks its axis.
const LINEAR = {
  height: ns => ns,
  error: height => height,
  marks: (min, max) => multiples(min, max, 7),
};

// SYMLOG is linear within a microsecond and logarithmic beyond, so that a timer
// that is microseconds off can share a chart with a counter that is hours off.
const SYMLOG = {
  height: ns => Math.asinh(ns / 1e3),
  error: height => Math.sinh(height) * 1e3,
  marks(min, max) {
    const ladder = max - min < 16 ? [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, SECOND]
      : max - min < 36 ? [1e4, 1e6, 1e8, 10 * SECOND, 15 * MINUTE, 2 * DAY]
      : [1e6, SECOND, 2 * HOUR, 100 * DAY, 200 * YEAR];
    return [...ladder.map(ns => -ns).reverse(), 0, ...ladder].map(this.height).filter(y => min <= y && y <= max);
  },
};
