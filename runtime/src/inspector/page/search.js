// The search box: its completions, and the search over time.

const searchBox = byId('search', HTMLInputElement);

const completion = {
  /** The text before the caret that the options are for, and the word that it ends with. */
  typed: '',
  word: '',
  /** @type {string[]} */
  options: [],
  /** The option that the arrow keys have come to, or -1. */
  chosen: -1,
  isWanted: false,
};

/** @type {{ search: string, note: string, isBad: boolean, isOver: boolean } | null} */
let overTime = null;

const beforeCaret = () => searchBox.value.slice(0, searchBox.selectionStart ?? undefined);
const offeredOptions = () => (completion.isWanted && completion.typed === beforeCaret() ? completion.options : []);

function showCompletions() {
  const options = offeredOptions();
  searchBox.ariaExpanded = String(options.length > 0);
  render(byId('completions'), ...options.map((option, at) => (
    el('div', at === completion.chosen ? 'on' : '', { key: option, press: () => complete(option) }, option)
  )));
}

/** @param {boolean} isWanted */
function offerCompletions(isWanted) {
  Object.assign(completion, { isWanted: isWanted && view.tab === 'entities', chosen: -1 });
  showCompletions();
}

/** @param {string} option */
function complete(option) {
  const end = completion.typed.length;
  searchBox.setRangeText(option, end - completion.word.length, end, 'end');
  offerCompletions(false);
  adjust({ search: searchBox.value });
}

poll(async () => {
  const typed = beforeCaret();
  if (!completion.isWanted || completion.typed === typed) return 1000;
  const answer = await ask('completions', { search: typed });
  if (answer) Object.assign(completion, answer, { typed, chosen: -1 });
  showCompletions();
  return 0;
}, () => {});

/** Goes to the first tick at which an entity matches, and selects that entity. A second call gives up. */
async function findFirst() {
  const isGivenUp = overTime?.isOver === false;
  const own = { search: view.search, note: 'Searching…', isBad: false, isOver: false };
  overTime = isGivenUp ? null : own;
  showView();
  if (isGivenUp) return;
  pauseToLook();
  try {
    while (overTime === own && !own.isOver) {
      const answer = await ask('first_match', { search: own.search });
      if (!answer || overTime !== own) continue;
      const { is_over, tick, entity, hint, diverged } = answer;
      const outcome = entity ? `First true at tick ${tick}, for ${entity.label}.` : `Not true at any recorded tick${hint ? `: ${hint}` : ''}.`;
      const doubt = diverged === null ? '' : ` From tick ${diverged} on, the game replays differently than it was played.`;
      Object.assign(own, { isOver: is_over, note: is_over ? outcome + doubt : `Searching, now at tick ${tick}…` });
      if (entity) visit({ at: tick < (game?.tick ?? 0) ? tick : null, selected: { entity: entity.id } });
      else showSearchStatus();
    }
  } catch (error) {
    Object.assign(own, { isOver: true, isBad: true, note: reasonOf(error) });
    showSearchStatus();
  }
}

function showSearchStatus() {
  const isSearch = view.tab === 'entities' && view.search.trim() !== '';
  const [note, isBad] = list.refusal || !overTime ? [list.refusal || list.hint, Boolean(list.refusal)] : [overTime.note, overTime.isBad];
  setText(byId('search-note'), note);
  byId('search-note').className = isBad ? 'bad' : '';
  byId('first').hidden = !isSearch || !game?.recorded;
  setText(byId('first'), overTime?.isOver === false ? 'Stop searching' : 'When was this first true?');
}

painters.push(() => {
  const isEntities = view.tab === 'entities';
  const text = isEntities ? view.search : view.filter;
  if (searchBox.value !== text) searchBox.value = text;
  searchBox.placeholder = isEntities ? 'ship  -rock  42  hp.now<3  "text"' : 'name';
  if (!isEntities || overTime?.search !== view.search) overTime = null;
  showSearchStatus();
});

searchBox.addEventListener('input', () => {
  offerCompletions(true);
  adjust(view.tab === 'entities' ? { search: searchBox.value } : { filter: searchBox.value });
});
searchBox.addEventListener('blur', () => offerCompletions(false));
searchBox.addEventListener('keydown', event => {
  const [options, { chosen }] = [offeredOptions(), completion];
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (options.length && move) {
    completion.chosen = move < 0 && chosen <= 0 ? options.length - 1 : (chosen + move) % options.length;
    showCompletions();
  } else if (options.length && (event.key === 'Tab' || (event.key === 'Enter' && chosen >= 0))) {
    complete(options[Math.max(chosen, 0)]);
  } else if (event.key === 'Enter') {
    offerCompletions(false);
    if (event.shiftKey && !byId('first').hidden) findFirst();
    else openFirstRow();
  } else {
    return;
  }
  event.preventDefault();
});
// The box keeps the focus when an option is clicked.
byId('completions').addEventListener('pointerdown', event => event.preventDefault());
byId('first').addEventListener('click', findFirst);
