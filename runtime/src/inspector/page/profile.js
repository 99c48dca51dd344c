// The schedule with each system's time, and the plot of the recent frames.

const FRAMES_KEPT = 600;
const FRAME_WIDTH = 3;

const profile = {
  // By key: { node, item, runs, total, mean }, with the totals from when the mean was last worked out.
  systems: new Map(),
  measuredAt: 0,
  frames: [],
};

function stepElement(item) {
  if (!item) return Object.assign(element('span', 'apply'), { title: 'commands apply' });
  const name = item.every > 1 ? `${item.name} ÷${item.every}` : item.name;
  if (item.steps) return element('div', 'steps group', element('span', 'faint', name), ...item.steps.slice(0, -1).map(stepElement));
  const node = element('span', 'system', name, element('span', 'time'));
  const access = [['reads', item.reads], ['writes', item.writes]].filter(([, types]) => types.length);
  node.title = [item.location, ...access.map(([verb, types]) => `${verb} ${types.join(', ')}`)].join('\n');
  profile.systems.set(item.key, { node, item, runs: 0, total: 0, mean: null });
  return node;
}

function showSchedule(phases) {
  byId('schedule').replaceChildren(...phases.map(phase => element(
    'div',
    phase.is_tick ? 'phase tick-phase' : 'phase',
    element('span', 'name', phase.name),
    element('div', 'steps', ...phase.steps.slice(0, -1).map(stepElement)),
  )));
}

// Outlines the systems that can write the watched type directly.
function markWriters() {
  profile.systems.forEach(({ node, item }) => node.classList.toggle('writer', item.writes.includes(state.target?.name)));
}

// Twice a second, shows each system's mean since the last time. One that has not run keeps its figure.
function showTimings(timings) {
  if (performance.now() - profile.measuredAt < 500 && profile.measuredAt) return;
  profile.measuredAt = performance.now();
  for (const [key, system] of profile.systems) {
    const [runs, total] = timings[key] ?? [0, 0];
    if (runs > system.runs) system.mean = (total - system.total) / (runs - system.runs);
    Object.assign(system, { runs, total });
  }
  const slowest = Math.max(1e-3, ...[...profile.systems.values()].map(system => system.mean));
  for (const { node, mean } of profile.systems.values()) {
    setText(node.lastChild, mean === null ? '–' : micros(mean));
    node.style.setProperty('--heat', Math.sqrt(mean / slowest));
  }
}

function drawFrames() {
  const { pen, width, height } = surface(byId('frames'));
  const [left, top, base] = [44, 10, height - 24];
  const frames = profile.frames.slice(-Math.max(Math.floor((width - left - 8) / FRAME_WIDTH), 1));
  if (!frames.length) return;
  const median = column => frames.map(frame => frame[column]).sort((a, b) => a - b)[frames.length >> 1];
  // One long frame must not flatten the rest.
  const longest = Math.max(1, ...frames.map(([length, work]) => Math.max(length, work)));
  const most = Math.min(longest, 4 * Math.max(median(0), median(1), 1)) * 1.1;
  const bar = (x, time, name) => {
    const size = Math.max((base - top) * Math.min(time / most, 1), 1);
    pen.fillStyle = color(name);
    pen.fillRect(x, base - size, FRAME_WIDTH - 1, size);
  };
  frames.forEach(([length, work, ticks, spilled, rolledBack], at) => {
    const x = left + at * FRAME_WIDTH;
    bar(x, length, spilled ? 'bad' : 'line');
    bar(x, work, 'accent');
    // Below the line, a mark for each tick: first the replayed ones, then the new.
    for (let tick = 0; tick < Math.min(ticks, 7); tick++) {
      pen.fillStyle = color(tick < rolledBack ? 'violet' : 'good');
      pen.fillRect(x, base + 3 + 3 * tick, FRAME_WIDTH - 1, 2);
    }
    if (rolledBack) {
      pen.fillStyle = color('violet');
      pen.fillRect(x, top - 6, FRAME_WIDTH - 1, 5);
    }
  });
  pen.textAlign = 'right';
  pen.fillStyle = color('faint');
  roundSteps(0, most, 4).forEach(time => pen.fillText(`${time} ms`, left - 6, base - (base - top) * time / most + 3));
  const rate = median(0) ? `${Math.round(1000 / median(0))} fps, ` : '';
  setText(byId('frame-summary'), `${rate}${micros(median(1) * 1000)} in the app`);
}

function showProfile(status) {
  // In a pause the plot stands still, so that the frames before it can be studied.
  const end = status.paused ? status.frames.findLastIndex(([, , ticks]) => ticks > 0) + 1 : Infinity;
  const fresh = end || profile.frames.length ? status.frames.slice(0, end) : status.frames;
  profile.frames = [...profile.frames, ...fresh].slice(-FRAMES_KEPT);
  showTimings(status.timings);
  drawFrames();
}
