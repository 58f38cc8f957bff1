// listenToKeys lets the keyboard do on a chart all that the pointer can.
function listenToKeys(chart) {
  const {box, tip, view} = chart;
  const width = () => view.range[1] - view.range[0];
  const centre = (point, span) => view.zoom(point.at - span / 2, point.at + span / 2);
  const go = point => {
    if (!point) return;
    if (point.at < view.range[0] || point.at > view.range[1]) centre(point, width());
    tip.choose(point);
  };
  const step = by => {
    const i = chart.main.indexOf(tip.chosen);
    go(i < 0 ? chart.main.at(-1) : chart.main[i + by]);
  };
  const nextCross = () => {
    const crosses = [...new Set(chart.crosses)];
    go(crosses[(crosses.indexOf(tip.chosen) + 1) % crosses.length]);
  };
  const actions = {
    "ArrowLeft": () => step(-1),
    "ArrowRight": () => step(1),
    "PageUp": from => go(chart.main.findLast(p => p.at <= from.at - width() / 20) ?? chart.main[0]),
    "PageDown": from => go(chart.main.find(p => p.at >= from.at + width() / 20) ?? chart.main.at(-1)),
    "Home": () => go(chart.main[0]),
    "End": () => go(chart.main.at(-1)),
    "x": nextCross,
    "X": nextCross,
    "+": from => centre(from, width() / 4),
    "=": from => centre(from, width() / 4),
    "-": from => centre(from, width() * 4),
    "0": () => view.reset.click(),
  };

  // The keys start at what matters most: the first violation, or else the worst error.
  box.onfocus = () => {
    if (!box.matches(":focus-visible")) return;
    const shown = points => points.filter(p => p.at >= view.range[0] && p.at <= view.range[1]);
    const worse = (a, b) => (a && Math.abs(a.error) >= Math.abs(b.error) ? a : b);
    go(shown(chart.crosses)[0] ?? shown(chart.main).reduce(worse, null));
  };
  box.onblur = () => tip.choose(null);
  box.onkeydown = event => {
    const from = tip.chosen ?? chart.main[0], action = actions[event.key];
    if (!from || !action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    tip.chosen = from;
    action(from);
  };
}

// oneTabStop lets Tab pass over a list of any length. The arrow keys move within it.
function oneTabStop(buttons) {
  const steps = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1};
  buttons.forEach((button, i) => {
    button.tabIndex = i === 0 ? 0 : -1;
    button.onfocus = () => buttons.forEach(other => (other.tabIndex = other === button ? 0 : -1));
    button.onkeydown = event => {
      if (!steps[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      buttons[i + steps[event.key]]?.focus();
    };
  });
}
