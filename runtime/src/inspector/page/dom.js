// Puts descriptions of elements into the page. Whatever comes from the game becomes a text node, never
// markup. An element is kept for as long as its key is, so no refresh takes away a click or the focus.

/**
 * @typedef {object} Props
 * @property {string} [key] By default an element is known by its position.
 * @property {string} [title]
 * @property {Record<string, string>} [data]
 * @property {Record<string, string>} [vars] Variables of the style sheet.
 * @property {() => void} [press] It is called at the press, since by the release the element may have moved.
 * @property {() => void} [point]
 * @property {(text: string) => void} [enter] For a box, with the text that was typed.
 * @property {string} [value]
 */
/** @typedef {{ tag: string, classes: string, props: Props, children: Child[] }} Described */
/** @typedef {Described | string | false | null | undefined} Child */

/**
 * @template {typeof HTMLElement} [Kind=typeof HTMLElement]
 * @param {string} id
 * @param {Kind} [kind]
 * @returns {InstanceType<Kind>}
 */
function byId(id, kind) {
  const node = document.getElementById(id);
  if (!(node instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {InstanceType<Kind>} */ (node);
}

/** @type {(name: string) => HTMLElement[]} The elements that have this `data-` attribute. */
const withData = name => [...document.querySelectorAll(`[data-${name}]`)].filter(node => node instanceof HTMLElement);

/** @type {(tag: string, classes: string, props: Props, ...children: Child[]) => Described} */
const el = (tag, classes, props, ...children) => ({ tag, classes, props, children });
/** @type {(classes: string, ...children: Child[]) => Described} */
const span = (classes, ...children) => el('span', classes, {}, ...children);
/** @type {(...children: Child[]) => Described} */
const hint = (...children) => el('p', 'hint', {}, ...children);

/** @type {(node: Node, text: string) => void} */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<Node, { key: string, props: Props }>} */
const rendered = new WeakMap();

/** @param {string} tag */
function newElement(tag) {
  const node = document.createElement(tag);
  const props = () => rendered.get(node)?.props;
  node.addEventListener('pointerdown', event => event.button === 0 && event.pointerType !== 'touch' && props()?.press?.());
  // A finger may only want to scroll, and the keyboard sends no press.
  node.addEventListener('click', event => (event.detail === 0 || event.pointerType === 'touch') && props()?.press?.());
  node.addEventListener('pointerenter', () => props()?.point?.());
  node.addEventListener('focus', () => props()?.point?.());
  node.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || !(node instanceof HTMLInputElement)) return;
    props()?.enter?.(node.value);
    node.blur();
  });
  return node;
}

/** @type {(node: HTMLElement, described: Described) => void} */
function updateElement(node, { classes, props, children }) {
  if (node.className !== classes) node.className = classes;
  if (node.title !== (props.title ?? '')) node.title = props.title ?? '';
  for (const [name, value] of Object.entries(props.data ?? {})) {
    if (node.dataset[name] !== value) node.dataset[name] = value;
  }
  Object.entries(props.vars ?? {}).forEach(([name, value]) => node.style.setProperty(`--${name}`, value));
  if (node instanceof HTMLInputElement && node !== document.activeElement) node.value = props.value ?? '';
  render(node, ...children);
}

/** @type {(parent: HTMLElement, ...children: Child[]) => void} */
function render(parent, ...children) {
  const unused = new Set(parent.childNodes);
  const byKey = new Map([...unused].map(node => [rendered.get(node)?.key, node]));
  const nodes = children.flatMap((child, at) => {
    if (!child) return [];
    const isText = typeof child === 'string';
    const key = isText ? `#${at}` : `${child.tag} ${child.props.key ?? `#${at}`}`;
    const node = byKey.get(key) ?? (isText ? new Text() : newElement(child.tag));
    byKey.delete(key);
    unused.delete(node);
    rendered.set(node, { key, props: isText ? {} : child.props });
    if (isText) setText(node, child);
    else if (node instanceof HTMLElement) updateElement(node, child);
    return [node];
  });
  unused.forEach(node => node.remove());
  nodes.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}
