// What is drawn on a chart besides its lines.

const FONT = "11px system-ui, sans-serif";
const LANE = 20; // the height of the strip above a chart, where faults are numbered
const MARGIN = 22; // the width of the strip to its right
const UNSEEN = 8; // a line may cross so many pixels of reads that were thinned away, whose extremes it shows

// colour reads the style sheet, which has a light and a dark theme.
const colour = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);

// paint calls draw with a context in CSS pixels, whose origin is the plot's corner.
function paint(plot, draw) {
  const {ctx, bbox} = plot, ratio = uPlot.pxRatio;
  ctx.save();
  ctx.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);
  Object.assign(ctx, {font: FONT, textAlign: "center", textBaseline: "middle", lineWidth: 1});
  draw(ctx, bbox.width / ratio, bbox.height / ratio);
  ctx.restore();
}

const clamp = (n, min, max) => Math.min(Math.max(n, min), max);

// drawBand shades where the error is promised to stay. Each bound lasts to the next point.
function drawBand(chart) {
  const changes = chart.main.filter((p, i, all) => i === 0 || p.bound !== all[i - 1].bound);
  paint(chart.plot, (ctx, width, height) => {
    const x = at => clamp(chart.x(at), 0, width), y = error => clamp(chart.y(error), 0, height);
    ctx.fillStyle = colour("band");
    ctx.beginPath();
    changes.forEach(({at, bound}, i) => {
      const end = (changes[i + 1] ?? chart.main.at(-1)).at;
      ctx.rect(x(at), y(bound), x(end) - x(at), y(-bound) - y(bound));
    });
    ctx.fill();
  });
}

function drawRule(ctx, x, height, ink) {
  ctx.strokeStyle = ink;
  ctx.setLineDash([3, 3]);
  ctx.beginPath();
  ctx.moveTo(x, 0);
  ctx.lineTo(x, height);
  ctx.stroke();
}

// badges lays out the numbers of the faults that start at these places. Those that
// would touch share a badge, such as "3 +17": fault 3, and 17 more.
function badges(faults, room, measure) {
  const laid = [];
  const lay = (x, numbers) => {
    const label = numbers.length > 2 ? `${numbers[0]} +${numbers.length - 1}` : numbers.join(", ");
    const width = Math.max(16, measure(label) + 8), left = Math.min(x - 8, room - width), last = laid.at(-1);
    if (last && left < last.left + last.width + 2) lay(last.x, [...laid.pop().numbers, ...numbers]);
    else laid.push({x, numbers, label, left, width});
  };
  for (const {x, number} of faults) lay(x, [number]);
  return laid;
}

// drawFaults gives each fault a rule where it starts, a bar while it lasts, and
// its number in the list. In a crowd the rules are short, to leave the chart in view.
function drawFaults(chart) {
  paint(chart.plot, (ctx, width, height) => {
    const ink = colour("fault"), paper = colour("paper");
    const shown = chart.view.faults
      .map(({from, to, number}) => ({start: chart.x(from), end: chart.x(to), x: Math.max(chart.x(from), 0), number}))
      .filter(({start, end}) => end >= 0 && start <= width);
    ctx.fillStyle = ink;
    for (const {start, end, x} of shown) {
      ctx.fillRect(x, -LANE / 2 - 1, Math.min(end, width) - x, 2);
      if (start >= 0) drawRule(ctx, x, shown.length > width / 16 ? 3 : height, ink);
    }
    for (const badge of badges(shown, width + MARGIN, label => ctx.measureText(label).width)) {
      ctx.fillStyle = ink;
      ctx.beginPath();
      ctx.roundRect(badge.left, -LANE / 2 - 8, badge.width, 16, 8);
      ctx.fill();
      ctx.fillStyle = paper;
      ctx.fillText(badge.label, badge.left + badge.width / 2, -LANE / 2 + 0.5);
    }
  });
}

const isPause = ([from, to]) => to.read - from.read <= 1;

// gaps returns the pairs of successive points that are far apart on a chart: a pause, with no
// reads, or reads that were thinned away. A solid line would claim to know what lies between.
function gaps(chart, curve) {
  const [min, max] = chart.view.range, points = within(curve, min, max);
  const pause = (max - min) / 80, thinned = (max - min) * UNSEEN / chart.box.clientWidth;
  return points.slice(1).map((to, i) => [points[i], to]).filter(pair => pair[1].at - pair[0].at > (isPause(pair) ? pause : thinned));
}

// drawGaps dots the reads around each gap of a line, and joins those of a pause with a dotted line.
function drawGaps(chart, {ink, width: thickness, points}) {
  paint(chart.plot, (ctx, width, height) => {
    ctx.beginPath();
    ctx.rect(-3, 0, width + 6, height);
    ctx.clip();
    const lines = new Path2D(), dots = new Path2D(), radius = 1.1 + 0.6 * thickness;
    for (const pair of gaps(chart, points)) {
      const [[x0, y0], [x1, y1]] = pair.map(point => [chart.x(point.at), chart.y(point.error)]);
      // A deep zoom puts the ends further off than a canvas can reckon.
      const cut = x => [x, y0 + (y1 - y0) * (x - x0) / (x1 - x0)];
      const ends = [cut(Math.max(x0, -10)), cut(Math.min(x1, width + 10))];
      for (const [x, y] of ends) dots.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
      if (!isPause(pair)) continue;
      lines.moveTo(...ends[0]);
      lines.lineTo(...ends[1]);
    }
    Object.assign(ctx, {strokeStyle: colour(ink), fillStyle: colour(ink), lineWidth: radius * 0.75});
    ctx.setLineDash([2, 4]);
    ctx.stroke(lines);
    ctx.fill(dots);
  });
}

function drawResets(chart) {
  paint(chart.plot, (ctx, width, height) => {
    let free = 0; // where the last label ends
    ctx.fillStyle = colour("muted");
    for (const x of chart.resets.map(at => chart.x(at)).filter(x => x >= 0 && x <= width)) {
      drawRule(ctx, x, height, ctx.fillStyle);
      if (x < free) continue;
      ctx.fillText("reset", x + 18, height - 8);
      free = x + 36;
    }
  });
}

// drawViolations crosses the read that first broke each property.
function drawViolations(chart) {
  paint(chart.plot, (ctx, width, height) => {
    ctx.beginPath();
    for (const {at, error} of chart.violations) {
      const x = chart.x(at), y = clamp(chart.y(error), 0, height);
      if (x < 0 || x > width + 1) continue;
      for (const arm of [-4.5, 4.5]) {
        ctx.moveTo(x - 4.5, y - arm);
        ctx.lineTo(x + 4.5, y + arm);
      }
    }
    // A halo keeps the cross clear of the lines under it.
    Object.assign(ctx, {lineCap: "round", lineWidth: 5.5, strokeStyle: colour("paper")}).stroke();
    Object.assign(ctx, {lineWidth: 2.5, strokeStyle: colour("broken")}).stroke();
  });
}
