// The bar at the top: pausing, stepping and scrubbing. It also polls the game's status.

const TIMELINE_MARGIN = 8;
// Why the last action failed, and until when that is shown.
let complaint = { text: '', until: 0 };

function showBanner(text) {
  byId('banner').hidden = !text;
  setText(byId('banner'), text || '');
}

async function act(kind, fields) {
  try {
    while ((await ask(kind, fields)).pending);
  } catch (error) {
    complaint = { text: error.message, until: performance.now() + 4000 };
  }
  refresh();
}

// Shows a past tick, or the present for null. A game that is not in a session pauses meanwhile.
function goTo(tick) {
  const { status } = state;
  if (!status?.recorded) return;
  const wanted = tick === null ? status.tick : Math.max(tick, status.recorded[0]);
  state.at = wanted >= status.tick ? null : Math.min(wanted, status.recorded[1]);
  if (state.at !== null && !status.paused && !status.in_session) {
    status.paused = true;
    act('pause', { paused: true });
  }
  showClock();
  if (past.answer) showHistory('');
  refresh();
}

function move(ticks) {
  if (ticks > 0 && state.at === null) act('step');
  else goTo(shownTick() + ticks);
}

function togglePause() {
  const paused = !state.status?.paused;
  if (!paused) goTo(null);
  act('pause', { paused });
}

function drawTimeline() {
  const { pen, width } = surface(byId('timeline'));
  if (!state.status.recorded) return;
  const [first, last] = state.status.recorded;
  const x = tick => TIMELINE_MARGIN + (width - 2 * TIMELINE_MARGIN) * (tick - first) / Math.max(last - first, 1);
  const shown = x(Math.min(shownTick(), last));
  pen.fillStyle = color('line');
  pen.fillRect(x(first), 14, x(last) - x(first), 4);
  pen.textAlign = 'center';
  for (const tick of roundSteps(first, last, width / 80).filter(Number.isInteger)) {
    pen.fillStyle = color('line');
    pen.fillRect(x(tick), 18, 1, 6);
    pen.fillStyle = color('faint');
    pen.fillText(tick, clamp(x(tick), TIMELINE_MARGIN, width - 18), 36);
  }
  pen.fillStyle = color('now');
  pen.fillRect(x(first), 14, shown - x(first), 4);
  pen.arc(shown, 16, 7, 0, 7);
  pen.fill();
  Object.assign(byId('timeline'), { ariaValueMin: first, ariaValueMax: last, ariaValueNow: shownTick() });
  byId('timeline').title = `${bytes(state.status.recorded_bytes)} recorded`;
}

function showClock() {
  const { tick, hz, paused, in_session, entities, recorded } = state.status;
  const isPast = state.at !== null;
  document.body.classList.toggle('past', isPast);
  document.body.classList.toggle('paused', paused);
  if (document.activeElement !== byId('tick')) byId('tick').value = shownTick();
  const present = in_session ? 'in a session' : paused ? 'paused' : 'live';
  setText(byId('mode'), isPast ? `${((tick - state.at) / hz).toFixed(2)} s ago` : present);
  setText(byId('entity-count'), isPast ? '' : count(entities));
  byId('back').disabled = !recorded;
  byId('live').disabled = !isPast;
  byId('rewind').disabled = !isPast || in_session;
  byId('pause').disabled = in_session;
  byId('step').disabled = in_session && !isPast;
  drawTimeline();
}

poll(100, async () => {
  if (!profile.systems.size) showSchedule(await ask('schedule'));
  const status = await ask('status', { since: state.status?.frame_count ?? 0 });
  state.status = status;
  if (state.at !== null && !(state.at <= status.recorded?.[1])) state.at = null;
  const differs = state.at !== null && status.diverged === state.at;
  const plotDiffersAt = past.answer?.diverged;
  showBanner((performance.now() < complaint.until && complaint.text)
    || (status.recording_error && `The recording has a problem, so the past may be missing: ${status.recording_error}`)
    || (differs && 'This tick replays differently than it was played, so these are not the values that the game had. '
      + 'A tick depends on something outside the simulation; the sync test can find it.')
    || (plotDiffersAt && `From tick ${plotDiffersAt} on, the game replays differently than it was played, so the plot `
      + 'does not show the values that it had. The sync test can find the cause.'));
  showClock();
  showProfile(status);
}, error => showBanner(error.message));

onDrag(byId('timeline'), x => {
  const [first, last] = state.status?.recorded ?? [0, 0];
  const share = (x - TIMELINE_MARGIN) / (byId('timeline').clientWidth - 2 * TIMELINE_MARGIN);
  goTo(share >= 1 ? null : Math.round(first + Math.max(share, 0) * (last - first)));
});
byId('back').onclick = () => move(-1);
byId('step').onclick = () => move(1);
byId('pause').onclick = togglePause;
byId('live').onclick = () => goTo(null);
byId('rewind').onclick = () => act('rewind', { tick: state.at }).then(() => goTo(null));
byId('tick').onchange = ({ target }) => {
  const digits = target.value.replace(/[\s,_]/g, '');
  if (/^\d+$/.test(digits)) goTo(Number(digits));
  else complaint = { text: `"${target.value}" is no tick; type a whole number`, until: performance.now() + 4000 };
  target.blur();
};

document.onkeydown = event => {
  if (event.key === 'Escape') event.target.blur();
  if (event.target.tagName === 'INPUT' || event.ctrlKey || event.metaKey || event.altKey) return;
  const stride = event.shiftKey ? Math.round(state.status?.hz ?? 1) : 1;
  const action = {
    ' ': togglePause,
    ArrowLeft: () => move(-stride),
    ArrowRight: () => move(stride),
    End: () => goTo(null),
    '/': () => byId('search').select(),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
};
