// What the timeline, the map and the plots share.

const TINTS = ['#5cc8ff', '#ff8fb1', '#7ee08a', '#c49bff', '#ffe066', '#5eead4', '#ff9d66', '#9fb4ff', '#d4e157'];

/** Gives each name a colour when it first sees it. */
function newPalette() {
  /** @type {Map<string, string>} */
  const given = new Map();
  return (/** @type {string} */ name) => {
    const tint = given.get(name) ?? TINTS[given.size % TINTS.length];
    given.set(name, tint);
    return tint;
  };
}

/** @type {Map<string, string>} */
const sheetColors = new Map();

/**
 * A colour of the style sheet. `now` depends on whether the past is shown.
 * @param {string} name
 */
function color(name) {
  const present = view.at === null ? 'accent' : 'past';
  const own = name === 'now' ? present : name;
  const found = sheetColors.get(own) ?? getComputedStyle(document.body).getPropertyValue(`--${own}`).trim();
  sheetColors.set(own, found);
  return found;
}

/**
 * Clears a canvas, and returns its context and its size in CSS pixels.
 * @param {string} id
 */
function surface(id) {
  const canvas = byId(id, HTMLCanvasElement);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '10px system-ui, sans-serif';
  return { pen, width, height };
}

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
function fillCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(low: number, high: number, wanted: number) => number[]} About `wanted` round numbers between two ends. */
function roundSteps(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const steps = [];
  for (let at = Math.ceil(low / step); at * step <= high && steps.length < 4 * wanted; at++) {
    steps.push(Number((at * step).toPrecision(12)));
  }
  return steps;
}

/** @type {(canvas: HTMLElement, move: (event: PointerEvent) => void) => void} Calls `move` at a press, and as the pressed pointer moves. */
function onDrag(canvas, move) {
  canvas.addEventListener('pointerdown', event => {
    canvas.setPointerCapture(event.pointerId);
    move(event);
  });
  canvas.addEventListener('pointermove', event => canvas.hasPointerCapture(event.pointerId) && move(event));
}
