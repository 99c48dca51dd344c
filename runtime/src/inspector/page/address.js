// Keeps the view in the page's address, so that a reload, Back and a copied link all lead to it.

const FIRST_VIEW = { ...view };
/** Browsers ignore a page that changes its address too often, as during a drag. */
const ADDRESS_PERIOD = 400;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let addressTimer;

function addressOfView() {
  const { selected, target, camera, ...plain } = view;
  const changed = Object.entries(plain).filter(entry => !Object.entries(FIRST_VIEW).some(first => isSame(first, entry)));
  const parts = {
    ...Object.fromEntries(changed),
    entity: selected?.entity,
    singleton: selected?.name,
    plot: target?.name,
    field: target?.field,
    of: target?.entity,
    camera: camera && [camera.x, camera.y, camera.scale].map(number => Number(number.toPrecision(9))).join('_'),
  };
  const given = Object.entries(parts).filter(([, value]) => value !== undefined && value !== null);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @returns {typeof view} Whatever makes no sense in the address is as it is at first. */
function viewOfAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: string, pattern: RegExp) => string | null} */
  const part = (name, pattern) => (pattern.test(parts.get(name) ?? '') ? parts.get(name) : null);
  const [at, entity, singleton, plot] = [part('at', /^\d{1,15}$/), part('entity', /^\d+$/), parts.get('singleton'), parts.get('plot')];
  const [x, y, scale] = (parts.get('camera') ?? '').split('_').map(Number);
  return {
    at: at === null ? null : Number(at),
    selected: (entity && { entity }) || (singleton && { name: singleton }) || null,
    target: plot === null ? null : { entity: part('of', /^\d+$/), name: plot, field: parts.get('field') ?? '' },
    seconds: Number(part('seconds', /^(2|30)$/) ?? FIRST_VIEW.seconds),
    tab: part('tab', /^(singletons|types)$/) ?? FIRST_VIEW.tab,
    search: parts.get('search') ?? '',
    filter: parts.get('filter') ?? '',
    panel: part('panel', /^(schedule|frames)$/) ?? FIRST_VIEW.panel,
    plane: part('plane', /^(down|ground)$/) ?? FIRST_VIEW.plane,
    camera: Number.isFinite(x + y + scale) && scale > 0 ? { x, y, scale } : null,
  };
}

function writeAddress() {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  if (location.hash !== addressOfView()) history.replaceState(null, '', addressOfView());
}

function writeAddressSoon() {
  addressTimer ??= setTimeout(writeAddress, ADDRESS_PERIOD);
}

function showView() {
  painters.forEach(paint => paint());
  refresh();
}

/**
 * Changes the view by one of many small steps, as of a drag or a key that is held.
 * @param {Partial<typeof view>} changes
 */
function adjust(changes) {
  Object.assign(view, changes);
  writeAddressSoon();
  showView();
}

/**
 * Changes the view so that Back returns to the present one.
 * @param {Partial<typeof view>} changes
 */
function visit(changes) {
  writeAddress();
  Object.assign(view, changes);
  if (location.hash !== addressOfView()) history.pushState(null, '', addressOfView());
  showView();
}

/** @param {Selected} selected */
const select = selected => visit({ selected });

function readAddress() {
  Object.assign(view, viewOfAddress());
  showView();
}

addEventListener('popstate', readAddress);
addEventListener('DOMContentLoaded', readAddress);
addEventListener('resize', showView);
// Once the hand has let go, the address is up to date.
['pointerup', 'click', 'keyup'].forEach(kind => addEventListener(kind, writeAddress));
