// Curves: lists of {read, at, error, bound, value}, in the order of their reads.
// The value stays a BigInt, to be shown exactly.

const wrap = n => BigInt.asIntN(64, n);

function* varints(packed) {
  let n = 0n, shift = 0n;
  for (const char of atob(packed.replaceAll("-", "+").replaceAll("_", "/"))) {
    const byte = char.charCodeAt(0);
    n |= BigInt(byte & 0x7f) << shift;
    shift += 7n;
    if (byte < 0x80) {
      yield (n >> 1n) ^ -(n & 1n);
      n = shift = 0n;
    }
  }
}

// decode undoes Curve.encode. The sums are kept exact: in floating point, one
// spike beyond 2^53 ns would shift every reading after it.
function decode(packed) {
  const numbers = [...varints(packed)], curve = [];
  let read = 0n, at = 0n, error = 0n, bound = 0n, value = 0n, pace = 0n;
  for (let i = 0; i < numbers.length; i += 5) {
    const reads = numbers[i], gap = wrap(numbers[i + 1] + reads * pace);
    read += reads;
    at += gap;
    error = wrap(error + numbers[i + 2]);
    bound = wrap(bound + numbers[i + 3]);
    value = wrap(value + gap + numbers[i + 2] + numbers[i + 4]);
    if (reads > 0n) pace = gap / reads;
    curve.push({read: Number(read), at: Number(at), error: Number(error), bound: Number(bound), value});
  }
  return curve;
}

// within returns the points from min to max, and the one beyond each end.
function within(curve, min, max) {
  const after = curve.findIndex(p => p.at > max);
  return curve.slice(Math.max(0, curve.findLastIndex(p => p.at < min)), after < 0 ? curve.length : after + 1);
}

const sameRead = (a, b) => a.read === b.read && a.at === b.at;

// beside returns a curve's own point for the read of another, unless it was thinned away.
const beside = (curve, point) => (curve.includes(point) ? point : curve.findLast(p => sameRead(p, point)));

// columns lays curves out for uPlot: one column of times, and one of heights for
// each curve. uPlot.join would drop a spike that shares its tick with another read.
function columns(curves, scale) {
  const rows = curves.flatMap(curve => curve.map(point => ({curve, point}))).sort((a, b) => a.point.at - b.point.at);
  const heights = curves.map(curve => rows.map(row => (row.curve === curve ? scale.height(row.point.error) : null)));
  return [rows.map(row => row.point.at), ...heights];
}
