// One field over time: its plot, and who wrote it.

/** How many writes are listed at first, and how many more at each click. */
const WRITES_LISTED = 60;
const MAX_PLOTTED_TICKS = 3600;
const PLOT_MARGIN = { left: 54, right: 14, top: 12, bottom: 20 };

/** @typedef {{ tick: number, system: string, writer: string, before: Sample, after: Sample }} Write */

const plot = {
  /** The field and the seconds that all below is for. */
  asked: '',
  /** The writes after the tick `from` and up to the tick `to` are plotted. */
  from: -1,
  to: -1,
  /** @type {Answers['history'] | null} */
  answer: null,
  /** @type {Write[]} */
  writes: [],
  listed: WRITES_LISTED,
  tintOf: newPalette(),
};

/**
 * The window follows the present, and otherwise moves only when the shown tick's own writes leave it.
 * @param {Status} status
 */
function chooseWindow({ recorded, tick: last, hz }) {
  const [first, { at }] = [Math.min(recorded?.[0] ?? 0, last), view];
  const ticks = clamp(Math.round(view.seconds * hz), 2, MAX_PLOTTED_TICKS);
  const isInside = at !== null && at > plot.from && at <= plot.to;
  const wanted = isInside ? plot.to : (at ?? last) + (ticks >> 1);
  plot.to = clamp(wanted, Math.min(first + ticks, last), last);
  plot.from = Math.max(plot.to - ticks, first);
}

/** Each writer with its writes, the busiest first. */
function byWriter() {
  /** @type {Map<string, Write[]>} */
  const groups = new Map(plot.writes.map(write => [write.writer, []]));
  plot.writes.forEach(write => groups.get(write.writer)?.push(write));
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/** @param {Stretch[]} stretches */
function drawPlot(stretches) {
  const { pen, width, height } = surface('plot');
  const { left, right, top, bottom } = PLOT_MARGIN;
  const samples = [...stretches.map(stretch => stretch.start), ...plot.writes.map(write => write.after)];
  const numbers = samples.flatMap(sample => sample?.[1] ?? []);
  const [least, most] = numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : [0, 0];
  const room = (most - least) * 0.06 || Math.abs(most) * 0.1 || 1;
  const [low, high] = [least - room, most + room];
  const x = (/** @type {number} */ tick) => left + (width - left - right) * (tick - plot.from) / Math.max(plot.to - plot.from, 1);
  // A value that is no number is drawn half way up.
  const y = (/** @type {number | null | undefined} */ number) => top + (height - top - bottom) * (typeof number === 'number' ? (high - number) / (high - low) : 0.5);

  // The ticks that are not known stay shaded.
  pen.fillStyle = color('raised');
  pen.fillRect(left, top, width - left - right, height - top - bottom);
  stretches.forEach(({ from, to }) => pen.clearRect(x(from) - 1, top, x(to) - x(from) + 2, height - top - bottom));
  pen.textAlign = 'right';
  for (const number of numbers.length ? roundSteps(low, high, Math.max(height / 45, 2)) : []) {
    pen.fillStyle = color(number === 0 ? 'line' : 'raised');
    pen.fillRect(left, y(number), width - left - right, 1);
    pen.fillStyle = color('faint');
    pen.fillText(rounded(String(number)), left - 6, y(number) + 3, left - 8);
  }
  pen.textAlign = 'center';
  pen.fillStyle = color('faint');
  roundSteps(plot.from, plot.to, width / 60).filter(Number.isInteger).forEach(tick => pen.fillText(String(tick), x(tick), height - 5));

  pen.beginPath();
  pen.rect(left - 3, 0, width, height);
  pen.clip();
  pen.beginPath();
  for (const { from, to, start, changes } of stretches) {
    let [since, last] = [from, start];
    for (const [tick, , , after] of [...changes, /** @type {const} */ ([to, '', false, null])]) {
      if (last) {
        pen.moveTo(x(since), y(last[1]));
        pen.lineTo(x(tick), y(last[1]));
        if (after) pen.lineTo(x(tick), y(after[1]));
      }
      [since, last] = [tick, after];
    }
  }
  pen.strokeStyle = color('faint');
  pen.stroke();
  // A rare writer's dots are larger, and are drawn over the others.
  for (const [writer, own] of byWriter()) {
    for (const { tick, after } of own) {
      pen.fillStyle = after?.[0] === 'NaN' ? color('bad') : plot.tintOf(writer);
      fillCircle(pen, x(tick), y(after?.[1]), own.length > 40 ? 1.3 : 3.5);
    }
  }
  pen.fillStyle = color('now');
  pen.fillRect(x(Math.min(shownTick(), plot.to)) - 0.5, top - 4, 1, height - top - bottom + 6);
}

/** @param {Write} write */
function writeLine({ tick, writer, before, after }) {
  const [old, now] = [before, after].map(sample => sample?.[0] ?? 'absent');
  return el(
    'button',
    tick === shownTick() ? 'write on' : 'write',
    { title: `${writer}: ${old} → ${now}`, vars: { tint: plot.tintOf(writer) }, press: () => goTo(tick) },
    span('faint', String(tick)),
    span('writer', writer),
    span('before faint', rounded(old)),
    span('faint', '→'),
    span('after', rounded(now)),
  );
}

/** @param {boolean} isReplaying */
function showWrites(isReplaying) {
  const writers = byWriter().map(([writer, own]) => (
    el('span', '', { vars: { tint: plot.tintOf(writer) } }, el('i', 'key', {}), el('b', '', {}, writer), span('faint', ` ${count(own.length)}×`))
  ));
  const note = isReplaying ? 'replaying…' : !writers.length && 'Nothing changed it in these ticks.';
  byId('writers').ariaBusy = String(isReplaying);
  render(byId('writers'), ...writers, note && span('faint', note));

  const writes = plot.writes.filter(write => write.tick <= shownTick());
  const listMore = () => {
    plot.listed += WRITES_LISTED;
    showHistory();
  };
  const unlisted = writes.length - plot.listed;
  const more = unlisted > 0 && el('p', 'hint', { key: 'more' }, `${count(unlisted)} earlier in the plot`, el('button', '', { press: listMore }, 'Show more'));
  render(byId('writes'), ...writes.slice(-plot.listed).reverse().map(writeLine), more);
}

function showHistory(note = view.target ? '' : 'Click a field to plot it over time, to see who wrote it, and to edit it.') {
  setText(byId('history-note'), note);
  byId('field-past').hidden = !plot.answer;
  if (!plot.answer) return;
  drawPlot(plot.answer.stretches);
  showWrites(plot.answer.is_replaying);
}

poll(async () => {
  if (!view.target || !game) return 120;
  chooseWindow(game);
  const { asked, from, to } = plot;
  const answer = await ask('history', { target: view.target, from, to });
  if (!answer || asked !== plot.asked) return 0;
  plot.answer = answer;
  plot.writes = answer.stretches.flatMap(({ start, changes }) => changes.map(([tick, system, byCommand, after], at) => (
    { tick, system, writer: writerName(system, byCommand), before: at === 0 ? start : changes[at - 1][3], after }
  )));
  showHistory();
  return answer.is_replaying ? 0 : 120;
}, reason => {
  Object.assign(plot, { answer: null, writes: [] });
  showHistory(`No history can be shown: ${reason}`);
});

painters.push(() => {
  const { target, seconds: wanted } = view;
  const asked = JSON.stringify([target, wanted]);
  if (asked !== plot.asked) {
    Object.assign(plot, { asked, from: -1, to: -1, answer: null, writes: [], listed: WRITES_LISTED, tintOf: newPalette() });
  }
  const owner = target?.entity ? ` of ${idLabel(target.entity)}` : '';
  setText(byId('field-title'), target ? [target.name, target.field].filter(Boolean).join('.') + owner : 'History');
  withData('seconds').forEach(button => button.classList.toggle('on', Number(button.dataset.seconds) === wanted));
  showHistory();
});

onDrag(byId('plot'), ({ offsetX }) => {
  const share = (offsetX - PLOT_MARGIN.left) / (byId('plot').clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right);
  // The plot's first tick has no writes in it, so to go there would move the window.
  goTo(Math.round(clamp(plot.from + share * (plot.to - plot.from), plot.from + 1, plot.to)));
});
withData('seconds').forEach(button => button.addEventListener('click', () => adjust({ seconds: Number(button.dataset.seconds) })));
