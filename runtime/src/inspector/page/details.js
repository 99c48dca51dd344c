// The selected entity or singleton. Its elements are rebuilt only when its shape changes.

const details = {
  shape: '',
  // The element of each leaf, by the key of its target.
  leaves: new Map(),
  // Whether the user has opened or closed a component, by its name.
  opened: new Map(),
};

const isLeaf = value => !value.parts?.length;
const leafKey = (name, path) => `${name}\n${path}`;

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
  return isWhole ? lines : [line(element('span', 'leaf opaque', value.text)), element('div', 'nested', ...lines)];
}

function cardElement(card) {
  const note = card.has_history || card.is_copy ? '' : '  outside the simulation';
  const summary = element('summary', '', card.name, element('span', 'faint', note));
  const node = element('details', card.is_copy ? 'card copy' : 'card', summary, ...fieldLines(card, '', '', card.value));
  node.open = details.opened.get(card.name) ?? !card.is_copy;
  summary.onclick = () => details.opened.set(card.name, !node.open);
  return node;
}

function linksElement({ name, entities, has_more }) {
  const cells = element('div', 'cells', ...entities.map(entityLink), has_more ? '…' : '');
  return element('div', 'card field', element('span', 'name', name), cells);
}

function updateLeaves(card, path, value) {
  value.parts?.forEach(([name, part]) => updateLeaves(card, path ? `${path}.${name}` : name, part));
  const node = isLeaf(value) && details.leaves.get(leafKey(card.name, path));
  if (!node) return;
  const { target, selected } = state;
  const isWatched = target?.entity === (selected.entity ?? null) && target.name === card.name && target.field === path;
  setText(node, { number: rounded(value.text), text: `"${value.text}"` }[value.kind] ?? value.text);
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
