// The selected entity or singleton. Its elements are rebuilt only when its shape changes.

// A nested value with more leaves than this begins folded.
const MAX_UNFOLDED = 8;

const details = {
  shape: '',
  // The element of each leaf, by the key of its target.
  leaves: new Map(),
  // Likewise, the one line that stands for each nested value.
  previews: new Map(),
  // Whether the user has opened or closed a component or a nested value, by the same key.
  opened: new Map(),
};

const isLeaf = value => !value.parts?.length;
const leafKey = (name, path) => `${name}\n${path}`;
const leafCount = value => (isLeaf(value) ? 1 : value.parts.reduce((sum, [, part]) => sum + leafCount(part), 0));
const partAt = (value, ...names) => names.reduce((whole, name) => whole?.parts?.find(([own]) => own === name)?.[1], value);
const leafText = value => ({ number: rounded(value.text ?? ''), text: `"${value.text}"`, entity: value.link?.label }[value.kind] ?? value.text);

// A `Delta` or a `Duration` in seconds, or NaN for any other value.
function seconds(value) {
  const [secs, attos, nanos] = ['secs', 'attos', 'nanos'].map(name => Number(partAt(value, name)?.text));
  return value?.parts?.length === 2 ? Number((secs + (Number.isNaN(attos) ? nanos / 1e9 : attos / 1e18)).toFixed(4)) : NaN;
}

// A span of time or a `Timer` as one would say it, or null for any other value.
function timeText(value) {
  if (!Number.isNaN(seconds(value))) return `${seconds(value)} s`;
  const [elapsed, period] = [partAt(value, 'watch', 'elapsed'), partAt(value, 'period')].map(seconds);
  if (Number.isNaN(elapsed + period)) return null;
  const flags = [['repeats'], ['finished'], ['watch', 'paused']].filter(path => partAt(value, ...path)?.text === 'true');
  return [`${elapsed} of ${period} s`, ...flags.map(path => path.at(-1))].join(', ');
}

function preview(value) {
  if (isLeaf(value)) return leafText(value);
  const parts = value.parts.map(([name, part]) => (/^\d+$/.test(name) ? '' : `${name}: `) + preview(part));
  return timeText(value) ?? `{ ${parts.join(', ')} }`;
}

// A `details` element that stays as the user left it.
function foldable(key, className, isOpen, summary, ...content) {
  const node = element('details', className, summary, ...content);
  node.open = details.opened.get(key) ?? isOpen;
  summary.onclick = () => details.opened.set(key, !node.open);
  return node;
}

function entityLink({ id, label, title }) {
  const button = element('button', 'link', title ? `${title} ${label}` : label);
  button.onclick = () => select({ entity: id });
  return button;
}

function leafElement(card, path, value, label) {
  if (value.kind === 'entity') return entityLink(value.link);
  const button = element('button', `leaf ${value.kind}`);
  if (label) button.dataset.label = label;
  Object.assign(button.dataset, { name: card.name, field: path });
  const target = { entity: state.selected.entity ?? null, name: card.name, field: path };
  button.onclick = () => watch(target);
  button.ondblclick = () => byId('new-value').select();
  details.leaves.set(leafKey(card.name, path), button);
  return button;
}

// The lines for one value. A vector or a list of numbers takes one, and a newtype is looked through.
function fieldLines(card, label, path, value) {
  const below = name => (path ? `${path}.${name}` : name);
  const line = (...cells) => element('div', 'field', element('span', 'name', label), element('div', 'cells', ...cells));
  const more = value.more ? [element('span', 'faint', `… ${count(value.more)} more`)] : [];
  if (isLeaf(value)) return [line(leafElement(card, path, value))];

  const [[firstName, first]] = value.parts;
  if (!path && value.text === card.name && firstName === '0' && value.parts.length === 1) {
    return fieldLines(card, label, '0', first);
  }
  if (value.parts.every(([name, part]) => part.kind === 'number' && /^([xyzw]|\d+)$/.test(name))) {
    return [line(...value.parts.map(([name, part]) => leafElement(card, below(name), part, /\d/.test(name) ? '' : name)), ...more)];
  }
  const lines = [...value.parts.flatMap(([name, part]) => fieldLines(card, name, below(name), part)), ...more];
  const isWhole = !path && card.name.startsWith(value.text);
  if (isWhole) return lines;
  const [key, short] = [leafKey(card.name, path), element('span', 'preview')];
  details.previews.set(key, short);
  const summary = element('summary', 'field', element('span', 'name', label), element('span', 'kind', value.text), short);
  const isOpen = !path || (!timeText(value) && leafCount(value) <= MAX_UNFOLDED);
  return [foldable(key, 'fold', isOpen, summary, element('div', 'nested', ...lines))];
}

function cardElement(card) {
  const note = card.has_history || card.is_copy ? '' : '  outside the simulation';
  const summary = element('summary', '', card.name, element('span', 'faint', note));
  const lines = fieldLines(card, '', '', card.value);
  // A component that is one number or one vector takes one line.
  if (!card.is_copy && !note && lines.length === 1 && lines[0].matches('.field') && !lines[0].firstChild.textContent) {
    lines[0].firstChild.append(element('b', '', card.name));
    return element('div', 'card short', lines[0]);
  }
  return foldable(card.name, card.is_copy ? 'card copy' : 'card', !card.is_copy, summary, ...lines);
}

function linksElement({ name, entities, has_more }) {
  const cells = element('div', 'cells', ...entities.map(entityLink), has_more ? '…' : '');
  return element('div', 'card field', element('span', 'name', name), cells);
}

function updateLeaves(card, path, value) {
  value.parts?.forEach(([name, part]) => updateLeaves(card, path ? `${path}.${name}` : name, part));
  const short = details.previews.get(leafKey(card.name, path));
  if (short) setText(short, preview(value));
  const node = isLeaf(value) && details.leaves.get(leafKey(card.name, path));
  if (!node) return;
  const { target, selected } = state;
  const isWatched = target?.entity === (selected.entity ?? null) && target.name === card.name && target.field === path;
  setText(node, leafText(value));
  node.title = value.text;
  node.classList.toggle('on', isWatched);
  node.classList.toggle('nan', value.kind === 'number' && !Number.isFinite(Number(value.text)));
  if (isWatched) offerEdit(card, value);
}

poll(100, async () => {
  const { selected, at } = state;
  if (!selected) {
    if (!byId('details').firstChild) byId('details').append(element('p', 'hint', 'Choose an entity or a singleton. Press / to search.'));
    return false;
  }
  const answer = await ask('details', { at, ...selected });
  if (answer.pending || selected !== state.selected) return true;
  setText(byId('selected-title'), answer.title ?? 'Entity');
  setText(byId('selected-label'), answer.label);

  const shape = JSON.stringify([selected, answer], function withoutLeafText(key, value) {
    return key === 'text' && isLeaf(this) ? undefined : value;
  });
  if (shape !== details.shape) {
    details.shape = shape;
    details.leaves.clear();
    details.previews.clear();
    const gone = answer.alive ? [] : [element('p', 'hint', 'It does not exist at this tick.')];
    byId('details').replaceChildren(...gone, ...answer.links.map(linksElement), ...answer.cards.map(cardElement));
  }
  answer.cards.forEach(card => updateLeaves(card, '', card.value));
  byId('details').dataset.tick = at ?? 'present';
  return false;
}, error => {
  details.shape = '';
  byId('details').replaceChildren(element('p', 'hint bad', error.message));
});
