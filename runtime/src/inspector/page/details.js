// The selected entity or singleton.

/** A nested value with more leaves than this begins folded. */
const MAX_UNFOLDED = 8;
/** How many items of a list the game sends at a time, and of how many lists it turns the pages. */
const PAGE = 50;
const MAX_PAGES = 16;

const details = {
  /** @type {Selected | null} What the answer is for. */
  selected: null,
  /** @type {Details | null} */
  answer: null,
  /** @type {{ name: string, field: string, first: number }[]} The lists that have been turned to another page. */
  pages: [],
  /** @type {Map<string, boolean>} Whether the user has opened or closed a component or a nested value. */
  opened: new Map(),
};

/** @type {(value: Tree) => number} */
const leafCount = value => value.parts.reduce((sum, [, part]) => sum + leafCount(part), value.len - value.parts.length) || 1;

/** @type {(label: string, ...cells: Child[]) => Described} */
const line = (label, ...cells) => el('div', 'field', { key: label }, span('name', label), el('div', 'cells', {}, ...cells));

/** @param {Link} link */
const entityLink = ({ id, label, title }) => el('button', 'link', { key: id, press: () => select({ entity: id }) }, title ? `${title} ${label}` : label);

/** @type {(name: string, field: string, value: Tree, label?: string) => Described} */
function leaf(name, field, value, label = '') {
  if (value.id) return entityLink({ id: value.id, label: value.text });
  const target = { entity: details.selected?.entity ?? null, name, field };
  const isNan = value.kind === 'number' && !Number.isFinite(Number(value.text));
  const classes = `leaf ${value.kind}${isSame(target, view.target) ? ' on' : ''}${isNan ? ' nan' : ''}`;
  return el('button', classes, { key: field, title: value.text, data: { name, field, label }, press: () => adjust({ target }) }, leafText(value));
}

/** @type {(name: string, field: string, value: Tree) => Child} The way to the other items of a long list. */
function pager(name, field, { first, len, parts }) {
  if (parts.length === len) return null;
  const turnTo = (/** @type {number} */ wanted) => {
    if (Number.isNaN(wanted)) return;
    const others = details.pages.filter(page => page.name !== name || page.field !== field);
    details.pages = [...others, { name, field, first: clamp(wanted, 0, len - 1) }].slice(-MAX_PAGES);
    refresh();
  };
  return el(
    'div',
    'field pager',
    { key: '\npager', data: { field } },
    el('button', 'quiet', { title: 'Earlier items', press: () => turnTo(first - PAGE) }, '‹'),
    el('input', '', { title: 'The first item to show', value: String(first), enter: text => turnTo(wholeNumber(text)) }),
    el('button', 'quiet', { title: 'Later items', press: () => turnTo(first + parts.length < len ? first + parts.length : first) }, '›'),
    `${parts.length} of ${count(len)}`,
  );
}

/**
 * A line that folds, and what is below it if it is open.
 * @type {(key: string, isOpenAtFirst: boolean, head: (isOpen: boolean) => Child[], body: () => Child[]) => Child[]}
 */
function foldable(key, isOpenAtFirst, head, body) {
  const isOpen = details.opened.get(key) ?? isOpenAtFirst;
  const press = () => {
    details.opened.set(key, !isOpen);
    showDetails();
  };
  return [el('button', `field fold${isOpen ? ' open' : ''}`, { key, press }, ...head(isOpen)), ...(isOpen ? body() : [])];
}

/** @type {(value: Tree) => boolean} Whether it is a vector or a short list of numbers, which takes one line. */
const isVector = ({ parts, len }) => len === parts.length && len <= 16 && parts.every(([name, part]) => part.kind === 'number' && /^([xyzw]|\d+)$/.test(name));
/** @type {(path: string, name: string) => string} */
const below = (path, name) => (path ? `${path}.${name}` : name);

/** @type {(name: string, path: string, value: Tree) => Child[]} */
const partLines = (name, path, value) => [pager(name, path, value), ...value.parts.flatMap(([own, part]) => valueLines(name, own, below(path, own), part))];

/** @type {(name: string, label: string, path: string, value: Tree) => Child[]} `name` is the component's. */
function valueLines(name, label, path, value) {
  if (value.len === 0) return [line(label, leaf(name, path, value))];
  if (isVector(value)) {
    const variant = /^(\[|[A-Z]?Vec\d|Quat|$)/.test(value.text) || value.text === name ? '' : value.text;
    return [line(label, span('kind', variant), ...value.parts.map(([own, part]) => leaf(name, below(path, own), part, /\d/.test(own) ? '' : own)))];
  }
  return foldable(
    `${name}\n${path}`,
    !timeText(value) && leafCount(value) <= MAX_UNFOLDED,
    isOpen => [span('name', label), span('kind', value.text), !isOpen && span('preview', preview(value))],
    () => [el('div', 'nested', { key: path }, ...partLines(name, path, value))],
  );
}

/** @param {Card} card */
function cardElement({ name, is_copy, has_history, value: whole }) {
  // A newtype is looked through.
  const isNewtype = whole.len === 1 && whole.parts[0]?.[0] === '0' && name.startsWith(whole.text);
  const [path, value] = isNewtype ? ['0', whole.parts[0][1]] : ['', whole];
  const note = has_history || is_copy ? '' : 'outside the simulation';
  const card = (/** @type {Child[]} */ lines) => el('div', is_copy ? 'card copy' : 'card', { key: name }, ...lines);
  if (value.len === 0 && value.kind === 'group' && name.startsWith(value.text)) return card([line(name, span('kind', note))]);
  if (!is_copy && !note && (value.len === 0 || isVector(value))) return card(valueLines(name, name, path, value));
  const kind = [value.len > 0 && !name.startsWith(value.text) && value.text, note].filter(Boolean).join(', ');
  const body = () => (value.len === 0 ? valueLines(name, '', path, value) : partLines(name, path, value));
  return card(foldable(name, !is_copy, () => [span('name', name), span('kind', kind)], body));
}

function showDetails() {
  const { answer } = details;
  setText(byId('selected-title'), answer ? answer.title ?? 'Entity' : 'Nothing selected');
  setText(byId('selected-label'), answer?.label ?? '');
  if (!answer) {
    render(byId('details'), hint('Choose an entity in the list or on the map. Press / to search.'));
    return;
  }
  const links = answer.links.map(({ name, entities, has_more }) => (
    el('div', 'card links', { key: name }, line(name, ...entities.map(entityLink), has_more && '…'))
  ));
  const [copies, own] = [true, false].map(isCopy => answer.cards.filter(card => card.is_copy === isCopy).map(cardElement));
  render(byId('details'), !answer.alive && whyAbsent(), ...own, ...links, ...copies);
}

poll(async () => {
  const { selected, at } = view;
  if (!isSame(selected, details.selected)) details.pages = [];
  const answer = selected && await ask('details', { ...selected, pages: details.pages });
  if ((selected && !answer) || !isSame(selected, view.selected)) return 0;
  // While the pointer is on links, nothing moves from under it.
  const isHeld = isLive() && isSame(selected, details.selected) && byId('details').querySelector('.links:hover, .link:hover');
  if (!isHeld) {
    Object.assign(details, { selected, answer });
    showDetails();
    byId('details').dataset.tick = String(at ?? 'present');
  }
  return pauseAfter(answer?.millis ?? 0);
}, reason => render(byId('details'), el('p', 'hint bad', {}, reason)));

byId('details').addEventListener('dblclick', event => event.target instanceof Element && event.target.matches('.leaf') && editBox.select());
