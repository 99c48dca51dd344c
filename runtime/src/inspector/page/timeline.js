// The bars at the top and the bottom: pausing, stepping, scrubbing, and how the game is.

const TIMELINE_MARGIN = 8;
/** After this many milliseconds without an answer, the page says that it has none. */
const PATIENCE = 1500;

const SILENCES = new Map([
  ['no answer', 'The game does not answer: it is suspended, or runs no frames. These are its last values.'],
  ['ended', 'The game has ended. These are its last values.'],
]);

const tickBox = byId('tick', HTMLInputElement);

const clock = {
  /** A key of `SILENCES`, or nothing while the game answers. */
  silence: '',
  /** Why the last action failed, and until when that is shown. */
  complaint: { text: '', until: 0 },
  /** How the tick ended in which a recorded game crashed, once it has been run. */
  crash: '',
  /** Actions are sent one after another, so that they are carried out in their order. */
  actions: Promise.resolve(),
  actionsBegun: 0,
  actionsEnded: 0,
  /** @type {{ tick: number, time: number } | null} Where and when a recording began to be played. */
  playback: null,
};

/** @param {unknown} error */
function reasonOf(error) {
  if (error instanceof Refusal) return error.message;
  if (error instanceof Silence) return 'the game does not answer';
  throw error;
}

/** @param {string} text */
function complain(text) {
  clock.complaint = { text, until: performance.now() + 4000 };
}

/** @param {'pause' | 'step' | 'rewind'} kind */
function act(kind, fields = {}) {
  clock.actionsBegun++;
  clock.actions = clock.actions.then(async () => {
    try {
      while (!await ask(kind, fields));
    } catch (error) {
      complain(reasonOf(error));
    }
    clock.actionsEnded++;
    refresh();
  });
  return clock.actions;
}

/** @param {boolean} paused */
function setPaused(paused) {
  if (game) game.paused = paused;
  act('pause', { paused });
}

/** A look at the past makes frames longer, so a game that is not in a session pauses for it. */
function pauseToLook() {
  if (game && !game.paused && !game.in_session) setPaused(true);
}

/** @param {number | null} tick A past tick to show, or null for the present. */
function goTo(tick) {
  clock.playback = null;
  const at = tick === null || !game?.recorded || tick >= game.tick ? null : clamp(tick, ...game.recorded);
  if (at !== null) pauseToLook();
  adjust({ at });
}

/** @param {number} ticks */
function move(ticks) {
  if (!game) return;
  if (ticks < 0 || view.at !== null || game.is_file) {
    goTo(shownTick() + ticks);
    return;
  }
  game.paused ||= !game.in_session;
  act('step', { ticks });
}

function togglePause() {
  if (!game) return;
  if (game.is_file) {
    clock.playback = clock.playback ? null : { tick: view.at ?? game.recorded?.[0] ?? 0, time: performance.now() };
  } else {
    setPaused(!game.paused);
  }
  adjust(game.paused ? {} : { at: null });
}

/** @type {(recorded: [number, number], size: number) => void} */
function drawTimeline([first, last], size) {
  const { pen, width } = surface('timeline');
  const x = (/** @type {number} */ tick) => TIMELINE_MARGIN + (width - 2 * TIMELINE_MARGIN) * (tick - first) / Math.max(last - first, 1);
  const shown = x(Math.min(shownTick(), last));
  pen.fillStyle = color('line');
  pen.fillRect(x(first), 14, x(last) - x(first), 4);
  pen.textAlign = 'center';
  for (const tick of roundSteps(first, last, width / 80).filter(Number.isInteger)) {
    pen.fillStyle = color('line');
    pen.fillRect(x(tick), 18, 1, 6);
    pen.fillStyle = color('faint');
    pen.fillText(String(tick), clamp(x(tick), TIMELINE_MARGIN, width - 18), 36);
  }
  pen.fillStyle = color('now');
  pen.fillRect(x(first), 14, shown - x(first), 4);
  fillCircle(pen, shown, 16, 7);
  Object.assign(byId('timeline'), { ariaValueMin: first, ariaValueMax: last, ariaValueNow: shownTick(), title: `${bytes(size)} recorded` });
}

/** @param {Status} status */
function bannerText({ recording_error, diverged, crashed_in, is_file }) {
  const differsAt = plot.answer?.diverged ?? life.answer?.diverged ?? null;
  const cause = 'The build has changed, or a tick depends on something outside the simulation, which the sync test can find.';
  return [
    performance.now() < clock.complaint.until && clock.complaint.text,
    diverged === shownTick() && (view.at !== null || is_file) && `This tick replays differently than it was played, so these are not the values that the game had. ${cause}`,
    differsAt !== null && `From tick ${differsAt} on, the game replays differently than it was played, so its history is not shown as it was. ${cause}`,
    recording_error && `The recording has a problem, so the past may be missing: ${recording_error}`,
    crashed_in !== null && `The game crashed in tick ${crashed_in}${clock.crash || '.'}`,
  ].find(Boolean) || '';
}

function showClock() {
  const { silence, playback } = clock;
  document.body.classList.toggle('silent', Boolean(silence));
  setText(byId('banner'), SILENCES.get(silence) ?? (game ? bannerText(game) : ''));
  if (!game) return;
  const { tick, hz, paused, in_session, is_file, recorded, crashed_in } = game;
  const isPast = view.at !== null;
  document.body.classList.toggle('past', isPast);
  document.body.classList.toggle('paused', paused && !playback);
  if (document.activeElement !== tickBox) tickBox.value = String(shownTick());
  const present = (is_file && 'recording') || (in_session && 'in a session') || (paused ? 'paused' : 'live');
  setText(byId('mode'), silence || (isPast ? `${((tick - shownTick()) / hz).toFixed(2)} s ago` : present));
  setText(byId('live'), is_file ? 'End' : 'Present');
  byId('rewind').hidden = is_file;
  byId('crash').hidden = crashed_in === null || Boolean(clock.crash);
  const enabled = { back: recorded, live: isPast, rewind: isPast && !in_session, pause: !in_session, step: isPast || !(in_session || is_file) };
  for (const [id, isEnabled] of Object.entries(enabled)) byId(id, HTMLButtonElement).disabled = !isEnabled;
  if (recorded) drawTimeline(recorded, game.recorded_bytes ?? 0);
}

/** @param {string} silence */
function noteSilence(silence) {
  clock.silence = silence;
  showClock();
}

async function pollStatus() {
  profile.phases ??= await ask('schedule');
  const { actionsEnded } = clock;
  const status = await ask('status', { since: game?.frame_count ?? 0 });
  if (!status) return;
  // An answer that an action may have overtaken would undo what the page has assumed of the pause.
  if (game && clock.actionsBegun !== actionsEnded) status.paused = game.paused;
  const hasMoved = status.tick !== game?.tick && status.paused;
  game = status;
  const [first, last] = status.recorded ?? [0, -1];
  if (view.at !== null && (view.at < first || view.at > last || view.at >= status.tick)) adjust({ at: null });
  else if (hasMoved) refresh();
  noteSilence('');
  showProfile(status);
}

poll(async () => {
  const watchdog = setInterval(() => performance.now() - contact.at > PATIENCE && noteSilence(clock.silence || 'no answer'), PATIENCE);
  try {
    await pollStatus();
  } catch (error) {
    if (!(error instanceof Silence)) throw error;
    noteSilence(error.message);
  } finally {
    clearInterval(watchdog);
  }
  return clock.silence ? 1000 : 100;
}, complain);

// A recording is played by showing one past tick after another.
setInterval(() => {
  if (!clock.playback || !game) return;
  const tick = clock.playback.tick + Math.floor((performance.now() - clock.playback.time) / 1000 * game.hz);
  if (tick >= game.tick) goTo(null);
  else adjust({ at: tick });
}, 50);

painters.push(showClock);

onDrag(byId('timeline'), ({ offsetX }) => {
  const [first, last] = game?.recorded ?? [0, 0];
  const share = (offsetX - TIMELINE_MARGIN) / (byId('timeline').clientWidth - 2 * TIMELINE_MARGIN);
  goTo(share >= 1 ? null : Math.round(first + Math.max(share, 0) * (last - first)));
});
byId('back').addEventListener('click', () => move(-1));
byId('step').addEventListener('click', () => move(1));
byId('pause').addEventListener('click', togglePause);
byId('live').addEventListener('click', () => goTo(null));
byId('rewind').addEventListener('click', () => act('rewind', { tick: view.at }).then(() => goTo(null)));
byId('crash').addEventListener('click', async () => {
  const outcome = ask('crash').then(() => ', but here that tick ends. The process may have been killed.');
  clock.crash = await outcome.catch(error => `: ${reasonOf(error)}`);
  showClock();
});

// Only Enter goes to the typed tick, so Escape or a click elsewhere cancels.
tickBox.addEventListener('keydown', event => {
  if (event.key !== 'Enter') return;
  const tick = wholeNumber(tickBox.value);
  if (Number.isNaN(tick)) complain(`"${tickBox.value}" is no tick; type a whole number`);
  else goTo(tick);
  tickBox.blur();
});
tickBox.addEventListener('focus', () => tickBox.select());
tickBox.addEventListener('blur', showClock);

document.addEventListener('keydown', event => {
  const { key, target, shiftKey } = event;
  if (!(target instanceof HTMLElement)) return;
  if (key === 'Escape') target.blur();
  if (target.matches('input, textarea, select') || event.ctrlKey || event.metaKey || event.altKey) return;
  const stride = shiftKey ? clamp(Math.round(game?.hz ?? 1), 1, 1000) : 1;
  const action = {
    ' ': togglePause,
    ArrowLeft: () => move(-stride),
    ArrowRight: () => move(stride),
    End: () => goTo(null),
    '/': () => searchBox.select(),
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
});
