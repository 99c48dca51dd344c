// One field over time: its plot, its writers, and the box that edits it.

const WRITER_COLORS = ['#5cc8ff', '#ff8fb1', '#7ee08a', '#c49bff', '#ffe066', '#5eead4', '#ff9d66'];
const WRITES_LISTED = 60;
const PLOT_MARGIN = { left: 54, right: 14, top: 12, bottom: 20 };

const past = {
  seconds: 10,
  // The ticks that are plotted.
  from: 0,
  to: 0,
  // The last answer: { start, to, changes: [{ tick, writer, before, after }] }, with values as [text, number].
  answer: null,
  colors: new Map(),
  // Whether the user has typed in the edit box since it was last filled.
  isTyping: false,
};

function writerColor(writer) {
  if (!past.colors.has(writer)) past.colors.set(writer, WRITER_COLORS[past.colors.size % WRITER_COLORS.length]);
  return past.colors.get(writer);
}

function watch(target) {
  if (JSON.stringify(target) === JSON.stringify(state.target)) return;
  state.target = target;
  Object.assign(past, { answer: null, isTyping: false, colors: new Map() });
  const owner = target.entity ? ` of ${byId('selected-label').textContent}` : '';
  setText(byId('field-title'), [target.name, target.field].filter(Boolean).join('.') + owner);
  noteEdit('');
  showHistory('');
  markWriters();
  refresh();
}

function noteEdit(text, isBad) {
  byId('edit-note').className = isBad ? 'bad' : 'faint';
  setText(byId('edit-note'), text);
}

// Called with the watched field's value whenever that arrives.
function offerEdit(card, value) {
  const reason = (state.status?.in_session && 'in a session, nothing can be edited')
    || card.read_only
    || (['opaque', 'group'].includes(value.kind) && 'this kind of value cannot be edited')
    || (state.at !== null && 'rewind to edit from this tick');
  byId('editor').hidden = false;
  if (reason || byId('set').disabled) noteEdit(reason || '');
  byId('new-value').disabled = byId('set').disabled = Boolean(reason);
  if (!past.isTyping && document.activeElement !== byId('new-value')) byId('new-value').value = value.text;
}

byId('new-value').oninput = () => { past.isTyping = true; };
byId('new-value').onkeydown = event => {
  if (event.key === 'Escape') past.isTyping = false;
};
byId('editor').onsubmit = async event => {
  event.preventDefault();
  try {
    await ask('edit', { target: state.target, text: byId('new-value').value });
    past.isTyping = false;
    byId('new-value').blur();
    noteEdit('set; the next tick records it');
  } catch (error) {
    noteEdit(error.message, true);
  }
  refresh();
};

// The window follows the present, and otherwise moves only when the shown tick leaves it.
function chooseWindow() {
  const [first, last] = state.status.recorded;
  const span = Math.min(Math.round(past.seconds * state.status.hz), 3600);
  const isInside = state.at >= past.from && state.at <= past.to && past.to <= last;
  const to = state.at === null ? last : isInside ? past.to : Math.min(state.at + (span >> 1), last);
  past.to = clamp(to, Math.min(first + span, last), last);
  past.from = Math.max(past.to - span, first);
  if (state.at !== null && state.at < past.from) {
    past.from = state.at;
    past.to = Math.min(state.at + span, last);
  }
}

function drawPlot() {
  const { pen, width, height } = surface(byId('plot'));
  const { left, right, top, bottom } = PLOT_MARGIN;
  const { start, changes, from, to } = past.answer;
  const x = tick => left + (width - left - right) * (tick - past.from) / Math.max(past.to - past.from, 1);
  const numbers = [start, ...changes.map(change => change.after)].map(value => value?.[1]).filter(Number.isFinite);
  let [low, high] = numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : [0, 0];
  const room = (high - low) * 0.06 || Math.abs(high) * 0.1 || 1;
  [low, high] = [low - room, high + room];
  // A value that is no number is drawn half way up.
  const y = number => top + (height - top - bottom) * (Number.isFinite(number) ? (high - number) / (high - low) : 0.5);

  pen.textAlign = 'right';
  for (const number of numbers.length ? roundSteps(low, high, 4) : []) {
    pen.fillStyle = color(number === 0 ? 'line' : 'raised');
    pen.fillRect(left, y(number), width - left - right, 1);
    pen.fillStyle = color('faint');
    pen.fillText(rounded(String(number)), left - 6, y(number) + 3, left - 8);
  }
  pen.textAlign = 'center';
  pen.fillStyle = color('faint');
  roundSteps(past.from, past.to, 6).filter(Number.isInteger).forEach(tick => pen.fillText(tick, x(tick), height - 5));

  if (to < past.to) {
    pen.fillStyle = color('raised');
    pen.fillRect(Math.max(x(to), left), top, x(past.to) - Math.max(x(to), left), height - top - bottom);
    pen.fillStyle = color('faint');
    if (x(past.to) - x(to) > 70) pen.fillText('replaying…', (Math.max(x(to), left) + x(past.to)) / 2, y(NaN));
  }

  pen.save();
  pen.beginPath();
  pen.rect(left - 3, 0, width, height);
  pen.clip();
  pen.beginPath();
  let last = { tick: from, after: start };
  for (const change of [...changes, { tick: to, after: null }]) {
    if (last.after) {
      pen.moveTo(x(last.tick), y(last.after[1]));
      pen.lineTo(x(change.tick), y(last.after[1]));
      if (change.after) pen.lineTo(x(change.tick), y(change.after[1]));
    }
    last = change;
  }
  pen.strokeStyle = color('faint');
  pen.stroke();
  // A rare writer's dots are larger, and are drawn over the others.
  for (const [writer, own] of byWriter()) {
    for (const { tick, after } of own) {
      pen.fillStyle = after?.[0] === 'NaN' ? color('bad') : writerColor(writer);
      pen.beginPath();
      pen.arc(x(tick), y(after?.[1]), own.length > 40 ? 1.3 : 3.5, 0, 7);
      pen.fill();
    }
  }
  pen.fillStyle = color('now');
  pen.fillRect(x(Math.min(shownTick(), past.to)) - 0.5, top - 4, 1, height - top - bottom + 6);
  pen.restore();
}

// Each writer with its changes, the busiest first.
function byWriter() {
  const groups = new Map();
  for (const change of past.answer.changes) {
    if (!groups.has(change.writer)) groups.set(change.writer, []);
    groups.get(change.writer).push(change);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

function showWrites() {
  const writers = past.answer ? byWriter() : [];
  const isWhole = past.answer?.to >= past.to;
  byId('writers').dataset.empty = isWhole ? 'Nothing changed it in these ticks.' : '';
  byId('writers').ariaBusy = !isWhole && Boolean(past.answer);
  const makeWriter = () => element('span', '', element('span', 'key'), element('b', ''), element('span', 'faint'));
  children(byId('writers'), writers.length, makeWriter).forEach((node, at) => {
    const [writer, own] = writers[at];
    node.children[0].style.background = writerColor(writer);
    setText(node.children[1], writer);
    setText(node.children[2], ` ${count(own.length)}×`);
  });

  const writes = (past.answer?.changes ?? []).filter(change => change.tick <= shownTick()).slice(-WRITES_LISTED).reverse();
  const makeWrite = () => element('button', 'write', ...['faint', 'writer', 'faint', 'faint', ''].map(kind => element('span', kind)));
  children(byId('writes'), writes.length, makeWrite).forEach((node, at) => {
    const { tick, writer, before, after } = writes[at];
    const [old, now] = [before, after].map(value => value?.[0] ?? 'absent');
    [String(tick), writer, rounded(old), '→', rounded(now)].forEach((text, part) => setText(node.children[part], text));
    node.children[1].style.color = writerColor(writer);
    node.title = `${old} → ${now}`;
    node.classList.toggle('on', tick === shownTick());
    node.onclick = () => goTo(tick);
  });
}

function showHistory(note) {
  byId('history-note').hidden = !note;
  setText(byId('history-note'), note);
  byId('plot').hidden = !past.answer;
  if (past.answer) drawPlot();
  showWrites();
}

poll(120, async () => {
  const { target, status } = state;
  if (!target || !status?.recorded) return false;
  chooseWindow();
  const to = past.to;
  const answer = await ask('history', { target, from: past.from, to });
  if (answer.pending || target !== state.target) return true;
  let before = answer.start;
  const changes = answer.changes.map(([tick, system, byCommand, after]) => {
    const change = { tick, writer: byCommand ? `${system} (command)` : system, before, after };
    before = after;
    return change;
  });
  past.answer = { ...answer, changes };
  showHistory('');
  return answer.to < to;
}, error => {
  past.answer = null;
  showHistory(error.message);
});

onDrag(byId('plot'), x => {
  const share = (x - PLOT_MARGIN.left) / (byId('plot').clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right);
  goTo(Math.round(past.from + clamp(share, 0, 1) * (past.to - past.from)));
});

for (const button of byId('spans').children) {
  button.classList.toggle('on', Number(button.dataset.seconds) === past.seconds);
  button.onclick = () => {
    // With no window, the next one is centred on the shown tick.
    Object.assign(past, { seconds: Number(button.dataset.seconds), from: -1, to: -1 });
    [...byId('spans').children].forEach(other => other.classList.toggle('on', other === button));
    refresh();
  };
}
