// The list of entities, singletons or types. Only the rows in sight exist, and only those are asked for.
//
// The list of entities holds on to the entity at its top, so it stands still while others come and go
// above. While the pointer is on it and the game runs, it holds on to every row.

const ROW_HEIGHT = 44;
/** Browsers limit an element's height, so a longer list scrolls by more than a pixel for each pixel. */
const MAX_LIST_HEIGHT = 8e6;
/** A scroll by more rows than this is a jump, which goes by the scroll bar's position. */
const MAX_RELATIVE_SCROLL = 200;

/** @typedef {{ key: string, title: string, others: string, id: string, summary: Child[], isOn: boolean, isGone?: boolean, open: () => void }} Row */

const list = {
  /** The tab and the search that the rows are for. */
  asked: '',
  total: 0,
  /** @type {Key[]} The entities in sight, once the search has come to its end. */
  keys: [],
  /** The tick that they are of, and where the scroll bar was. */
  at: view.at,
  scrollTop: 0,
  /** Whether Enter was pressed, and the first match is to be opened as soon as it is known. */
  opensFirst: false,
  hint: '',
  refusal: '',
};

const listBox = byId('list');
const listAsked = () => JSON.stringify([view.tab, view.tab === 'entities' ? view.search : view.filter]);
const isListHeld = () => listBox.matches(':hover') && isLive() && list.at === null && listBox.scrollTop === list.scrollTop;

function openFirstRow() {
  Object.assign(list, { opensFirst: true, keys: [] });
  listBox.scrollTop = 0;
  refresh();
}

/** How many rows fit, and the first of them by the scroll bar's position, now and when last asked. */
function scrollPosition() {
  const { scrollTop, scrollHeight, clientHeight } = listBox;
  const [fit, range] = [clientHeight / ROW_HEIGHT, Math.max(scrollHeight - clientHeight, 1)];
  const [offset, before] = [scrollTop, list.scrollTop].map(top => Math.round(Math.max(list.total - Math.floor(fit), 0) * top / range));
  return { limit: Math.floor(fit) + 1, offset, moved: offset - before, isAtEnd: scrollTop > 0 && scrollTop >= range - 1 };
}

function entitiesInSight() {
  const { limit, offset, moved, isAtEnd } = scrollPosition();
  if (isListHeld() && list.keys.length) return { limit, offset: 0, held: list.keys };
  if (isAtEnd) return { limit, offset: 2 ** 31 - 1 };
  const isJump = listBox.scrollTop === 0 || Math.abs(moved) > MAX_RELATIVE_SCROLL || !list.keys.length;
  return isJump ? { limit, offset } : { limit, anchor: list.keys[0], offset: moved };
}

/** @type {(row: EntityRow) => Row} */
function entityRow({ id, label, title, others, summary = '', fields, alive, matches }) {
  // The title has said the type's name already.
  const own = summary.startsWith(`${title} {`) || summary.startsWith(`${title}(`) ? summary.slice(title?.length).trim() : summary;
  const searched = fields.map(([name, text]) => span('searched', span('faint', `${name} `), rounded(text)));
  return {
    key: id,
    title: title ?? '(nothing)',
    others: others.join(' · '),
    id: label,
    summary: alive ? [own !== title && rounded(own), ...searched] : ['despawned'],
    isOn: view.selected?.entity === id,
    isGone: !matches,
    open: () => select({ entity: id }),
  };
}

/** @type {(rows: Row[], total: number, matches: string, isSettled: boolean) => void} */
function showRows(rows, total, matches, isSettled) {
  Object.assign(list, { total, refusal: '' });
  if (!isListHeld() || !listBox.scrollTop) byId('list-space').style.height = `${Math.min(total * ROW_HEIGHT, MAX_LIST_HEIGHT)}px`;
  setText(byId('matches'), matches);
  listBox.ariaBusy = String(!isSettled);
  render(byId('rows'), ...rows.map(row => el(
    'button',
    `row${row.isOn ? ' on' : ''}${row.isGone ? ' gone' : ''}`,
    { key: row.key, press: row.open },
    el('div', '', {}, el('b', '', {}, row.title), span('others', row.others), span('id', row.id)),
    el('div', 'summary', {}, ...row.summary),
  )));
  showSearchStatus();
}

/** @param {Row | undefined} first */
function openIfWanted(first) {
  if (!list.opensFirst) return;
  list.opensFirst = false;
  first?.open();
}

async function listEntities() {
  const [{ asked }, { at, search }, { scrollTop }, sight] = [list, view, listBox, entitiesInSight()];
  const answer = await ask('entities', { search, ...sight });
  if (!answer || asked !== list.asked) return 0;
  const isHeldSince = !sight.held && list.keys.length > 0 && isListHeld();
  if (isHeldSince) return 0;
  const { total, of, is_complete, offset } = answer;
  const rows = answer.rows.map(entityRow);
  const matches = search.trim() ? `${count(total)}${is_complete ? '' : '…'} of ${count(of)}` : count(of);
  list.hint = answer.hint ?? '';
  // Until the first pass ends its total is too small, which would pull the scroll bar along.
  showRows(rows, is_complete ? total : Math.max(total, list.total), matches, is_complete);
  Object.assign(list, { at, scrollTop }, is_complete ? { keys: answer.rows.map(row => row.key) } : {});
  if (is_complete && offset === 0 && !sight.held) openIfWanted(rows[0]);
  return answer.is_scanning || list.opensFirst ? 0 : 150;
}

/** @returns {Promise<{ rows: Row[], millis: number } | null>} */
async function singletonRows() {
  const answer = await ask('singletons');
  return answer && {
    millis: answer.millis,
    rows: answer.rows.map(({ name, summary, is_transient }) => ({
      key: name,
      title: name,
      others: is_transient ? 'transient' : '',
      id: '',
      summary: [rounded(summary?.startsWith(`${name} {`) ? summary.slice(name.length + 1) : summary ?? '…')],
      isOn: view.selected?.name === name,
      open: () => select({ name }),
    })),
  };
}

/** @returns {Promise<{ rows: Row[], millis: number } | null>} */
async function typeRows() {
  const answer = await ask('types');
  return answer && {
    millis: 0,
    // The game sends the largest first, an order that would change under the pointer.
    rows: answer.rows.sort((a, b) => a.name.localeCompare(b.name)).map(({ name, entities, bytes: size }) => ({
      key: name,
      title: name,
      others: '',
      id: bytes(size),
      summary: [`${count(entities)} × ${size / entities} B`],
      isOn: false,
      open: () => visit({ tab: 'entities', search: name }),
    })),
  };
}

async function listNames() {
  const { asked } = list;
  const answer = await (view.tab === 'types' ? typeRows() : singletonRows());
  if (!answer || asked !== list.asked) return 0;
  const found = answer.rows.filter(row => row.title.toLowerCase().includes(view.filter.trim().toLowerCase()));
  const { offset, limit } = scrollPosition();
  showRows(found.slice(offset, offset + limit), found.length, count(found.length), true);
  openIfWanted(found[0]);
  return 1.5 * pauseAfter(answer.millis);
}

const wakeList = poll(() => (view.tab === 'entities' ? listEntities() : listNames()), refusal => {
  showRows([], 0, '', true);
  Object.assign(list, { refusal, keys: [], opensFirst: false });
  showSearchStatus();
});

painters.push(() => {
  withData('tab').forEach(button => button.classList.toggle('on', button.dataset.tab === view.tab));
  if (list.asked === listAsked()) return;
  Object.assign(list, { asked: listAsked(), total: 0, keys: [], scrollTop: 0, opensFirst: false, hint: '' });
  listBox.ariaBusy = 'true';
  listBox.scrollTop = 0;
});

withData('tab').forEach(button => button.addEventListener('click', () => adjust({ tab: button.dataset.tab })));
listBox.addEventListener('scroll', wakeList);
