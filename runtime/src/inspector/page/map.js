// The map: each entity with a transform where it is, and the selected one's trail.

const BYTES_PER_ENTITY = 17;
const MATCH_BIT = 0x80;
const TRAIL_SECONDS = 5;
/** A kind with more entities than this is background: it is drawn fainter, and under the others. */
const BACKGROUND_COUNT = 8192;
/** With more entities in sight than this, they are set as pixels and not drawn as circles. */
const MAX_CIRCLES = 3000;
/** How many pixels a click may miss an entity by. */
const REACH = 10;

/** @typedef {{ name: string, tint: string, count: number, isFaint: boolean }} Style */

const map = {
  records: new DataView(new ArrayBuffer(0)),
  count: 0,
  /** @type {string[]} */
  kinds: [],
  /** @type {Style[]} How the entities with each tag are drawn. */
  styles: [],
  /** @type {{ entity?: Id, points: number[][] }} */
  trail: { points: [] },
  /** @type {{ x: number, y: number } | null} Where the pointer is on the map. */
  pointer: null,
  /** @type {{ x: number, y: number, camera: Camera, hasMoved: boolean } | null} */
  drag: null,
  /** @type {ImageData | null} */
  pixels: null,
  isDrawDue: false,
  tintOf: newPalette(),
};

const mapCanvas = byId('map');

/** @param {number} at */
const xOf = at => map.records.getFloat32(at * BYTES_PER_ENTITY, true);
/** @param {number} at */
const yOf = at => map.records.getFloat32(at * BYTES_PER_ENTITY + 4, true);
/** @param {number} at */
const idOf = at => String(map.records.getBigUint64(at * BYTES_PER_ENTITY + 8, true));
/** @param {number} at */
const tagOf = at => map.records.getUint8(at * BYTES_PER_ENTITY + 16);
/** How far down the screen one unit of the vertical axis leads. */
const downward = () => (view.plane === 'up' ? -1 : 1);

/** @param {Id | undefined} id */
function indexOnMap(id) {
  if (!id) return -1;
  const index = Number(BigInt.asUintN(32, BigInt(id)));
  for (let at = 0; at < map.count; at++) {
    if (map.records.getUint32(at * BYTES_PER_ENTITY + 8, true) === index && idOf(at) === id) return at;
  }
  return -1;
}

/**
 * From the world to the canvas's pixels.
 * @param {Camera} camera
 */
function projection({ x, y, scale }) {
  const [left, top, down] = [mapCanvas.clientWidth / 2, mapCanvas.clientHeight / 2, downward() * scale];
  return { toX: (/** @type {number} */ own) => left + (own - x) * scale, toY: (/** @type {number} */ own) => top + (own - y) * down };
}

/**
 * The entity nearest to a point of the canvas, or -1. One in the background must be much nearer to win.
 * @param {{ x: number, y: number }} point
 */
function entityNear({ x, y }) {
  if (!view.camera) return -1;
  const { toX, toY } = projection(view.camera);
  let [nearest, least] = [-1, Infinity];
  for (let at = 0; at < map.count; at++) {
    const squared = (toX(xOf(at)) - x) ** 2 + (toY(yOf(at)) - y) ** 2;
    if (squared > REACH ** 2) continue;
    const distance = Math.sqrt(squared) + (map.styles[tagOf(at)].isFaint ? REACH / 2 : 0);
    if (distance < least) [nearest, least] = [at, distance];
  }
  return nearest;
}

function fitMap() {
  if (!map.count || !mapCanvas.clientWidth) return;
  let [left, right, low, high] = [Infinity, -Infinity, Infinity, -Infinity];
  for (let at = 0; at < map.count; at++) {
    [left, right] = [Math.min(left, xOf(at)), Math.max(right, xOf(at))];
    [low, high] = [Math.min(low, yOf(at)), Math.max(high, yOf(at))];
  }
  const scale = 0.9 * Math.min(mapCanvas.clientWidth / (right - left), mapCanvas.clientHeight / (high - low));
  moveCamera({ x: (left + right) / 2, y: (low + high) / 2, scale: Number.isFinite(scale) ? scale : 1 });
}

/** @param {Camera} camera */
function moveCamera(camera) {
  view.camera = camera;
  writeAddressSoon();
  drawMapSoon();
}

/** @param {ArrayBuffer} buffer */
function takeMap(buffer) {
  const records = new DataView(buffer);
  const legendAt = buffer.byteLength - 4 - records.getUint32(buffer.byteLength - 4, true);
  /** @type {{ kinds: string[], is_searched: boolean }} */
  const { kinds, is_searched } = JSON.parse(new TextDecoder().decode(buffer.slice(legendAt, -4)));
  Object.assign(map, { records, count: legendAt / BYTES_PER_ENTITY, kinds });
  const counts = new Uint32Array(256);
  for (let at = 0; at < map.count; at++) counts[tagOf(at)]++;

  /** @type {Style[]} */
  const searched = [{ name: 'others', tint: color('faint'), count: 0, isFaint: true }, { name: 'match', tint: '#ffe066', count: 0, isFaint: false }];
  map.styles = Array.from(counts, (number, tag) => {
    const [name, shared] = [kinds[tag % MATCH_BIT], searched[tag < MATCH_BIT ? 0 : 1]];
    shared.count += number;
    return is_searched || !number ? shared : { name, tint: map.tintOf(name), count: number, isFaint: number > BACKGROUND_COUNT };
  });
  const legend = is_searched ? searched.reverse() : map.styles.filter((_, tag) => counts[tag]).sort((a, b) => a.name.localeCompare(b.name));
  render(
    byId('map-legend'),
    ...legend.map(({ name, tint, count: number }) => el('span', '', { vars: { tint } }, el('i', 'key', {}), name, span('faint', ` ${count(number)}`))),
    !map.count && span('faint', 'No entity has a transform at this tick.'),
  );
}

/** @type {(pen: CanvasRenderingContext2D, inSight: number[][], camera: Camera) => void} `inSight` has the faint ones first. */
function drawAsPixels(pen, inSight, camera) {
  const [{ width, height }, { toX, toY }, ratio] = [pen.canvas, projection(camera), devicePixelRatio];
  if (map.pixels?.width !== width || map.pixels.height !== height) map.pixels = new ImageData(width, height);
  const pixels = new Uint32Array(map.pixels.data.buffer).fill(0);
  const packed = map.styles.map(({ tint, isFaint }) => {
    const rgba = [1, 3, 5].map(at => parseInt(tint.slice(at, at + 2), 16)).concat(isFaint ? 90 : 255);
    return new Uint32Array(Uint8Array.from(rgba).buffer)[0];
  });
  for (const layer of inSight) {
    const size = Math.round(ratio * clamp(Math.sqrt(width * height / layer.length) / ratio / 3, 1, 3));
    for (const at of layer) {
      const left = clamp(Math.round(toX(xOf(at)) * ratio - size / 2), 0, width - size);
      const top = clamp(Math.round(toY(yOf(at)) * ratio - size / 2), 0, height - size);
      const own = packed[tagOf(at)];
      for (let row = top; row < top + size; row++) {
        for (let column = left; column < left + size; column++) pixels[row * width + column] = own;
      }
    }
  }
  pen.putImageData(map.pixels, 0, 0);
}

/** @type {(pen: CanvasRenderingContext2D, width: number, height: number, camera: Camera) => void} */
function drawGrid(pen, width, height, camera) {
  const [{ toX, toY }, across, along] = [projection(camera), width / camera.scale / 2, height / camera.scale / 2];
  const [xs, ys] = [roundSteps(camera.x - across, camera.x + across, width / 70), roundSteps(camera.y - along, camera.y + along, height / 70)];
  pen.fillStyle = color('faint');
  xs.forEach(x => pen.fillText(String(x), toX(x) + 3, height - 4));
  ys.forEach(y => pen.fillText(String(y), 4, toY(y) - 3));
  pen.globalCompositeOperation = 'destination-over';
  pen.fillStyle = color('raised');
  xs.forEach(x => pen.fillRect(Math.round(toX(x)), 0, 1, height));
  ys.forEach(y => pen.fillRect(0, Math.round(toY(y)), width, 1));
  pen.globalCompositeOperation = 'source-over';
}

function drawMap() {
  map.isDrawDue = false;
  const [{ pen, width, height }, { camera, selected }] = [surface('map'), view];
  if (!camera || !width || !height) return;
  const { toX, toY } = projection(camera);
  /** @type {number[][]} */
  const inSight = [[], []];
  for (let at = 0; at < map.count; at++) {
    const x = toX(xOf(at));
    const y = toY(yOf(at));
    if (x >= 0 && x < width && y >= 0 && y < height) inSight[map.styles[tagOf(at)].isFaint ? 0 : 1].push(at);
  }
  const total = inSight[0].length + inSight[1].length;
  if (total > MAX_CIRCLES) drawAsPixels(pen, inSight, camera);
  for (const at of total > MAX_CIRCLES ? [] : inSight.flat()) {
    const { tint, isFaint } = map.styles[tagOf(at)];
    pen.fillStyle = isFaint ? `${tint}70` : tint;
    fillCircle(pen, toX(xOf(at)), toY(yOf(at)), total > 400 ? 2.5 : 4);
  }
  drawGrid(pen, width, height, camera);

  const points = map.trail.entity === selected?.entity ? map.trail.points : [];
  const trail = points.map(point => [toX(point[0]), toY(point[view.plane === 'ground' ? 2 : 1])]);
  Object.assign(pen, { strokeStyle: color('now'), lineWidth: 2 });
  trail.slice(1).forEach(([x, y], at) => {
    pen.globalAlpha = 0.15 + 0.85 * at / trail.length;
    pen.beginPath();
    pen.moveTo(trail[at][0], trail[at][1]);
    pen.lineTo(x, y);
    pen.stroke();
  });
  pen.globalAlpha = 1;
  pen.font = '12px system-ui, sans-serif';
  const pointedAt = map.pointer && !map.drag?.hasMoved ? entityNear(map.pointer) : -1;
  for (const [at, tint] of /** @type {const} */ ([[pointedAt, 'text'], [indexOnMap(selected?.entity), 'now']])) {
    if (at < 0) continue;
    const [x, y, label] = [toX(xOf(at)), toY(yOf(at)), `${map.kinds[tagOf(at) % MATCH_BIT]} ${idLabel(idOf(at))}`];
    Object.assign(pen, { strokeStyle: color(tint), fillStyle: `${color('ground')}cc`, lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(x, y, 8, 0, 2 * Math.PI);
    pen.stroke();
    pen.fillRect(x + 11, y - 9, pen.measureText(label).width + 6, 17);
    pen.fillStyle = color(tint);
    pen.fillText(label, x + 14, y + 4);
  }
  Object.assign(mapCanvas.dataset, { inSight: total, trail: trail.length });
}

function drawMapSoon() {
  if (!map.isDrawDue) requestAnimationFrame(drawMap);
  map.isDrawDue = true;
}

poll(async () => {
  const { panel, plane, tab, search } = view;
  if (panel !== 'map') return 1000;
  const answer = await ask('map', { search: tab === 'entities' ? search : '', up: plane === 'ground' ? 'z' : 'y' });
  if (!answer || plane !== view.plane) return 0;
  takeMap(answer);
  if (!view.camera) fitMap();
  drawMapSoon();
  return isLive() ? 30 + map.count / 1000 : 250;
}, reason => render(byId('map-legend'), span('bad', reason)));

poll(async () => {
  const entity = view.panel === 'map' ? view.selected?.entity : undefined;
  const answer = entity && await ask('trail', { entity, ticks: Math.round(TRAIL_SECONDS * (game?.hz ?? 60)), replays: replaying() });
  if (!answer) return entity ? 0 : 1000;
  map.trail = { entity, points: answer.points };
  drawMapSoon();
  return answer.is_replaying ? 0 : 100;
}, () => {});

painters.push(() => {
  byId('plane', HTMLSelectElement).value = view.plane;
  drawMapSoon();
});

onDrag(mapCanvas, ({ type, offsetX: x, offsetY: y }) => {
  if (type === 'pointerdown') map.drag = view.camera && { x, y, camera: view.camera, hasMoved: false };
  const { drag } = map;
  if (!drag || !(drag.hasMoved ||= Math.hypot(x - drag.x, y - drag.y) > 3)) return;
  const { scale } = drag.camera;
  moveCamera({ x: drag.camera.x - (x - drag.x) / scale, y: drag.camera.y - downward() * (y - drag.y) / scale, scale });
});
mapCanvas.addEventListener('pointerup', () => {
  const at = map.drag?.hasMoved === false ? entityNear(map.drag) : -1;
  map.drag = null;
  if (at >= 0) select({ entity: idOf(at) });
});
mapCanvas.addEventListener('pointermove', ({ offsetX: x, offsetY: y }) => {
  map.pointer = { x, y };
  drawMapSoon();
});
mapCanvas.addEventListener('pointerleave', () => {
  map.pointer = null;
  drawMapSoon();
});
// The point under the pointer stays where it is.
mapCanvas.addEventListener('wheel', event => {
  if (!view.camera) return;
  event.preventDefault();
  const { x, y, scale: before } = view.camera;
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
  const scale = clamp(before * 2 ** (-pixels / 300), 1e-30, 1e9);
  const [across, along] = [event.offsetX - mapCanvas.clientWidth / 2, downward() * (event.offsetY - mapCanvas.clientHeight / 2)];
  moveCamera({ x: x + across / before - across / scale, y: y + along / before - along / scale, scale });
}, { passive: false });
byId('fit').addEventListener('click', fitMap);
byId('plane').addEventListener('change', () => adjust({ plane: byId('plane', HTMLSelectElement).value, camera: null }));
