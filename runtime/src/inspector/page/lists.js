// The list of entities, singletons or types. Only the rows in sight exist, and only those are asked for.

const ROW_HEIGHT = 44;
// Browsers limit an element's height, so a longer list scrolls by more than a pixel for each pixel.
const MAX_LIST_HEIGHT = 8e6;
const list = { tab: 'entities', total: 0 };

function showTab(tab) {
  list.tab = tab;
  document.querySelectorAll('nav button').forEach(button => button.classList.toggle('on', button.dataset.tab === tab));
  byId('search').placeholder = tab === 'entities' ? 'ship  -rock  42  hp.now<3  "text"' : 'name';
  byId('list').scrollTop = 0;
  refresh();
}

function select(selected) {
  state.selected = selected;
  refresh();
}

function rowsInSight() {
  const { scrollTop, scrollHeight, clientHeight } = byId('list');
  const fit = clientHeight / ROW_HEIGHT;
  const hidden = Math.max(list.total - Math.floor(fit), 0);
  return { offset: Math.round(hidden * scrollTop / Math.max(scrollHeight - clientHeight, 1)), limit: Math.ceil(fit) };
}

async function entityRows(sight) {
  const answer = await ask('entities', { at: state.at, search: byId('search').value, ...sight });
  if (answer.pending) return null;
  const rows = answer.rows.map(({ id, label, names, summary }) => ({
    title: names[0] ?? '(nothing)',
    others: names.slice(1).join(' · '),
    id: label,
    summary: summary ?? '',
    isOn: state.selected?.entity === id,
    open: () => select({ entity: id }),
  }));
  return { rows, total: answer.total, isPartial: !answer.is_complete };
}

async function namedRows(tab, { offset, limit }) {
  const answer = await ask(tab, { at: state.at });
  if (answer.pending) return null;
  const wanted = byId('search').value.trim().toLowerCase();
  const found = answer.filter(({ name }) => name.toLowerCase().includes(wanted));
  const ofSingleton = ({ name, summary, is_transient }) => ({
    title: name,
    others: is_transient ? 'transient' : '',
    id: '',
    summary: summary ?? '…',
    isOn: state.selected?.name === name,
    open: () => select({ name }),
  });
  const ofType = ({ name, entities, bytes: size }) => ({
    title: name,
    others: '',
    id: bytes(size),
    summary: `${count(entities)} × ${size / entities} B`,
    open: () => {
      byId('search').value = name.replaceAll(' ', '').split(',')[0];
      showTab('entities');
    },
  });
  return { rows: found.slice(offset, offset + limit).map(tab === 'types' ? ofType : ofSingleton), total: found.length };
}

function makeRow() {
  const head = element('div', '', element('b', ''), element('span', 'others'), element('span', 'id'));
  return element('button', 'row', head, element('div', 'summary'));
}

poll(150, async () => {
  const [tab, sight] = [list.tab, rowsInSight()];
  const found = await (tab === 'entities' ? entityRows(sight) : namedRows(tab, sight));
  if (!found || tab !== list.tab) return true;
  list.total = found.total;
  byId('list-space').style.height = `${Math.min(found.total * ROW_HEIGHT, MAX_LIST_HEIGHT)}px`;
  byId('matches').className = 'faint';
  setText(byId('matches'), byId('search').value ? count(found.total) + (found.isPartial ? '…' : '') : '');
  children(byId('rows'), found.rows.length, makeRow).forEach((node, at) => {
    const row = found.rows[at];
    const parts = [...node.firstChild.children, node.lastChild];
    // The title has said the type's name already.
    const summary = row.summary.startsWith(`${row.title} {`) ? row.summary.slice(row.title.length + 1) : row.summary;
    [row.title, row.others, row.id, rounded(summary)].forEach((text, part) => setText(parts[part], text));
    node.classList.toggle('on', Boolean(row.isOn));
    // A live list can move under the pointer, so the press decides, and not the release.
    node.onpointerdown = row.open;
    node.onclick = event => {
      if (event.detail === 0) row.open();
    };
  });
  return found.isPartial;
}, error => {
  byId('matches').className = 'bad';
  setText(byId('matches'), error.message);
});

document.querySelectorAll('nav button').forEach(button => {
  button.onclick = () => {
    byId('search').value = '';
    showTab(button.dataset.tab);
  };
});
byId('search').oninput = () => showTab(list.tab);
// A handler that returns `false` cancels its event, which here would swallow the key.
byId('search').onkeydown = event => {
  if (event.key === 'Enter') byId('rows').firstChild?.click();
};
byId('list').onscroll = refresh;
showTab('entities');
