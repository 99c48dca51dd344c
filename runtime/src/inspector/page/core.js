'use strict';
// What all panels share: the view, and the way to ask the game.

/** @typedef {{ entity: Id, name?: undefined } | { name: string, entity?: undefined }} Selected */
/** @typedef {{ x: number, y: number, scale: number }} Camera The map's centre, and its pixels for one unit. */

/** What this tab shows. All of it is in the page's address too. */
const view = {
  /** @type {number | null} The past tick that is shown, or null for the present. */
  at: null,
  /** @type {Selected | null} */
  selected: null,
  /** @type {Target | null} The field that is plotted. */
  target: null,
  seconds: 10,
  tab: 'entities',
  search: '',
  /** The search of the singletons and the types, which is for a part of a name. */
  filter: '',
  panel: 'map',
  plane: 'up',
  /** @type {Camera | null} */
  camera: null,
};

/* exported game */
/** @type {Status | null} The latest status. */
let game = null;

const token = new URLSearchParams(location.search).get('token');
/** The game keeps each tab's search and plot apart by this number. */
const [tabId] = crypto.getRandomValues(new Uint32Array(1));

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @type {(one: unknown, other: unknown) => boolean} */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const shownTick = () => view.at ?? game?.tick ?? 0;
/** Whether the values that are shown change by themselves. */
const isLive = () => view.at === null && game?.paused === false;

/** The game has heard a request, and says why it has no answer. */
class Refusal extends Error {}
/** The game has not heard it, since it is suspended or has ended. */
class Silence extends Error {}

/** When the game last answered any request. */
const contact = { at: 0 };

/**
 * Asks about the shown tick. It resolves to null if the game needs more time, and should be asked again.
 * @template {keyof Answers} Kind
 * @param {Kind} kind
 * @returns {Promise<Answers[Kind] | null>}
 */
async function ask(kind, fields = {}) {
  const body = JSON.stringify({ ask: kind, tab: tabId, at: view.at, ...fields });
  const ended = () => Promise.reject(new Silence('ended'));
  const response = await fetch('/api', { method: 'POST', headers: { Authorization: `Bearer ${token}` }, body }).catch(ended);
  if (response.status === 403) return ended();
  if (response.status === 503) throw new Silence('no answer');
  contact.at = performance.now();
  if (!response.ok) throw new Refusal(await response.text().catch(ended));
  const isBinary = response.headers.get('Content-Type') === 'application/octet-stream';
  const answer = await (isBinary ? response.arrayBuffer() : response.json()).catch(ended);
  return answer.pending ? null : answer;
}

/** @type {(() => void)[]} */
const wakers = [];
/** @type {(() => void)[]} Each brings a part of the page in line with the view. */
const painters = [];

/** Makes every panel ask again now. */
function refresh() {
  wakers.forEach(wake => wake());
}

/**
 * Calls `update` again and again, one call at a time, while the page can be seen. If the game is
 * silent nothing is called, so the panel keeps its last values.
 * @param {() => Promise<number>} update It returns the milliseconds until the next call.
 * @param {(reason: string) => void} onRefusal
 * @returns {() => void} Makes the next call come now.
 */
function poll(update, onRefusal) {
  let stopWaiting = () => {};
  let isStale = false;
  const wake = () => {
    isStale = true;
    stopWaiting();
  };
  wakers.push(wake);
  setTimeout(async () => {
    for (;;) {
      isStale = false;
      const pause = document.hidden ? 250 : await update().catch(error => {
        // A refusal of what was asked before the view changed says nothing of the present view.
        if (error instanceof Refusal && !isStale) onRefusal(error.message);
        else if (!(error instanceof Refusal || error instanceof Silence)) reportError(error);
        return 250;
      });
      if (pause === 0 || isStale) continue;
      await new Promise(resolve => {
        stopWaiting = () => resolve(null);
        setTimeout(resolve, pause);
      });
    }
  });
  return wake;
}

/**
 * The pause after an answer. One that costs the game much is asked for so seldom that it takes a
 * hundredth of the time.
 * @param {number} millis
 */
const pauseAfter = millis => Math.max(100, 100 * millis);
