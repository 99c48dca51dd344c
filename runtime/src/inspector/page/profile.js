// The schedule with each system's time, the plot of the recent frames, and what the open pages cost.

const FRAMES_KEPT = 600;
const FRAME_WIDTH = 3;
/** The milliseconds over which a system's time is averaged. */
const TIMING_PERIOD = 500;

const profile = {
  /** @type {Outline[] | null} */
  phases: null,
  /** @type {Status['timings']} The totals from when the means were last worked out. */
  totals: {},
  /** @type {Map<string, number>} */
  means: new Map(),
  measuredAt: -Infinity,
  /** @type {FrameRecord[]} */
  frames: [],
};

/** @param {Outline} system */
function describeSystem({ name, location, reads, writes, takes_world, issues_commands }) {
  const touches = [
    takes_world && 'takes &mut World, so it can read and write anything',
    issues_commands && 'takes Commands, so it can spawn, despawn, insert and remove',
    writes.length > 0 && `writes ${writes.join(', ')}`,
    reads.length > 0 && `reads ${reads.join(', ')}`,
  ];
  setText(byId('system-note'), `${name}, at ${location}\n${touches.filter(Boolean).join('; ')}`);
}

function showSchedule() {
  const slowest = Math.max(1e-3, ...profile.means.values());
  const writers = new Set(plot.writes.map(write => write.system));
  /** @type {(parent: Outline) => Described[]} Commands always apply at the end, so that is not drawn. */
  const steps = parent => (parent.steps ?? []).slice(0, -1).map(item => {
    if (!item) return el('span', 'apply', { title: 'commands apply' });
    const [name, mean] = [item.every > 1 ? `${item.name} ÷${item.every}` : item.name, profile.means.get(item.key)];
    if (item.steps) return el('div', 'steps group', {}, span('faint', name), ...steps(item));
    const isWriter = writers.has(item.name) || item.writes.some(type => type === view.target?.name);
    const props = { data: { system: item.name }, vars: { heat: String(Math.sqrt((mean ?? 0) / slowest)) }, point: () => describeSystem(item) };
    return el('button', isWriter ? 'system writer' : 'system', props, name, span('time', mean === undefined ? '–' : micros(mean)));
  });
  render(byId('schedule'), ...(profile.phases ?? []).map(phase => (
    el('div', phase.is_tick ? 'phase tick-phase' : 'phase', {}, span('name', phase.name), el('div', 'steps', {}, ...steps(phase)))
  )));
}

/**
 * A system that has not run since the last time keeps its figure.
 * @param {Status['timings']} timings
 */
function takeTimings(timings) {
  if (performance.now() - profile.measuredAt < TIMING_PERIOD) return;
  for (const [key, [runs, total]] of Object.entries(timings)) {
    const [runsBefore, totalBefore] = profile.totals[key] ?? [0, 0];
    if (runs > runsBefore) profile.means.set(key, (total - totalBefore) / (runs - runsBefore));
  }
  Object.assign(profile, { totals: timings, measuredAt: performance.now() });
  showCost();
}

/** @param {number[]} numbers */
const median = numbers => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function showCost() {
  const frames = profile.frames.slice(-120);
  if (!frames.length) return;
  const [length, work, pages] = [frames.map(frame => frame[0]), frames.map(frame => frame[1]), frames.map(frame => frame[5])];
  const [mean, most] = [pages.reduce((sum, time) => sum + time) / pages.length, Math.max(...pages)].map(time => micros(time * 1000));
  const rate = median(length) ? `${Math.round(1000 / median(length))} fps · ` : '';
  setText(byId('cost'), `${rate}${micros(median(work) * 1000)} in the app · open pages add ${mean}, at most ${most}`);
}

function drawFrames() {
  const { pen, width, height } = surface('frames');
  const [left, top, base] = [48, 12, height - 26];
  const frames = profile.frames.slice(-Math.max(Math.floor((width - left - 8) / FRAME_WIDTH), 1));
  if (!frames.length) return;
  // One long frame must not flatten the rest.
  const lengths = frames.map(([length, work, , , , pages]) => Math.max(length, work + pages, 1));
  const most = Math.min(Math.max(...lengths), 4 * median(lengths)) * 1.1;
  /** @type {(x: number, time: number, name: string) => void} */
  const bar = (x, time, name) => {
    const size = Math.max((base - top) * Math.min(time / most, 1), 1);
    pen.fillStyle = color(name);
    pen.fillRect(x, base - size, FRAME_WIDTH - 1, size);
  };
  frames.forEach(([length, work, ticks, spilled, rolledBack, pages], at) => {
    const x = left + at * FRAME_WIDTH;
    bar(x, length, spilled ? 'bad' : 'line');
    bar(x, work + pages, 'past');
    bar(x, work, 'accent');
    // Below the line, a mark for each tick: first the replayed ones, then the new.
    for (let tick = 0; tick < Math.min(ticks, 7); tick++) {
      pen.fillStyle = color(tick < rolledBack ? 'violet' : 'good');
      pen.fillRect(x, base + 3 + 3 * tick, FRAME_WIDTH - 1, 2);
    }
    pen.fillStyle = color('violet');
    if (rolledBack) pen.fillRect(x, top - 6, FRAME_WIDTH - 1, 5);
  });
  pen.textAlign = 'right';
  pen.fillStyle = color('faint');
  roundSteps(0, most, 4).forEach(time => pen.fillText(`${time} ms`, left - 6, base - (base - top) * time / most + 3));
}

function showPanel() {
  withData('panel').forEach(button => button.classList.toggle('on', button.dataset.panel === view.panel));
  for (const part of withData('for')) part.hidden = part.dataset.for !== view.panel;
  if (view.panel === 'schedule') showSchedule();
  if (view.panel === 'frames') drawFrames();
}

/** @param {Status} status */
function showProfile({ paused, frames, timings }) {
  // In a pause the plot stands still, so that the frames before it can be studied.
  const end = paused ? frames.findLastIndex(([, , ticks]) => ticks > 0) + 1 : Infinity;
  profile.frames = [...profile.frames, ...(end || profile.frames.length ? frames.slice(0, end) : frames)].slice(-FRAMES_KEPT);
  takeTimings(timings);
  showPanel();
}

painters.push(showPanel);
withData('panel').forEach(button => button.addEventListener('click', () => adjust({ panel: button.dataset.panel })));
