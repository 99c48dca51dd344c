'use strict';
// What all panels share. Whatever comes from the game is put in the page as a text node, never as
// markup.

const state = {
  status: null,
  // The past tick that is shown, or null for the present.
  at: null,
  // { entity } or, for a singleton, { name }.
  selected: null,
  // The field that is plotted: { entity, name, field }.
  target: null,
};

const byId = id => document.getElementById(id);
const token = new URLSearchParams(location.search).get('token');
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const count = number => number.toLocaleString('en');
const shownTick = () => state.at ?? state.status?.tick ?? 0;

const palette = new Map();

// A colour of the style sheet, for a canvas. `now` depends on whether the past is shown.
function color(name) {
  const own = name !== 'now' ? name : state.at === null ? 'accent' : 'past';
  if (!palette.has(own)) palette.set(own, getComputedStyle(document.body).getPropertyValue(`--${own}`).trim());
  return palette.get(own);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Gives `parent` this many children and returns them. They are reused, so that no click is lost to a
// refresh between the press and the release.
function children(parent, wanted, make) {
  while (parent.children.length > wanted) parent.lastChild.remove();
  while (parent.children.length < wanted) parent.append(make());
  return [...parent.children];
}

// Shortens the floats in a text to five digits.
function rounded(text) {
  return text.replace(/"(?:[^"\\]|\\.)*"?|\d+\.\d{3,}(?:e-?\d+)?/g, part => {
    if (part.startsWith('"')) return part;
    return Number(part) >= 1e5 ? Number(part).toPrecision(7) : String(Number(Number(part).toPrecision(5)));
  });
}

function bytes(size) {
  if (size < 1e3) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

function micros(time) {
  if (time >= 1000) return `${(time / 1000).toFixed(1)} ms`;
  return `${time.toFixed(time < 10 ? 1 : 0)} µs`;
}

// Resolves to the game's answer, or rejects with its reason.
async function ask(kind, fields = {}) {
  const request = { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify({ ask: kind, ...fields }) };
  const response = await fetch('/api', request).catch(() => {
    throw new Error('the game cannot be reached; it may have ended');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const wakers = [];

// Makes every panel ask again now.
function refresh() {
  wakers.forEach(wake => wake());
}

// Calls `update` again and again, one call at a time, while the page can be seen. It returns true if
// the game has more to give at once. An error goes to `onError`.
function poll(period, update, onError) {
  let wake = () => {};
  let isStale = false;
  wakers.push(() => {
    isStale = true;
    wake();
  });
  setTimeout(async () => {
    for (;;) {
      isStale = false;
      const hasMore = !document.hidden && await update().catch(error => void onError(error));
      if (hasMore || isStale) continue;
      await new Promise(resolve => {
        wake = resolve;
        setTimeout(resolve, period);
      });
    }
  });
}

// Clears a canvas, and returns its context and its size in CSS pixels.
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '10px system-ui, sans-serif';
  return { pen, width, height };
}

// Round numbers between two ends, about `wanted` of them.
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

// Calls `move` with the pointer's x while it is pressed on a canvas.
function onDrag(canvas, move) {
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    move(event.offsetX);
  };
  canvas.onpointermove = event => {
    if (canvas.hasPointerCapture(event.pointerId)) move(event.offsetX);
  };
}
