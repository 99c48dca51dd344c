// The selected entity's life: its spawn, each component that came and went, and its despawn.

const life = {
  /** @type {Id | undefined} */
  entity: undefined,
  /** @type {Life | null} */
  answer: null,
  /** Whether the user has asked for the earlier ticks although the game is running. */
  isAsked: false,
};

/** Replaying makes frames longer, so while somebody may be playing it waits to be asked for. */
const replaying = () => (isLive() && !life.isAsked ? 'avoided' : 'allowed');

/** @param {LifeEvent} event */
const byWhom = ({ system, by_command }) => [by_command ? 'by a command of ' : 'by ', el('b', '', {}, system)];

/** What the details say of an entity that does not exist at the shown tick. */
function whyAbsent() {
  const events = life.entity === details.selected?.entity ? life.answer?.events ?? [] : [];
  const end = events.findLast(event => event.kind === 'despawned' && event.tick <= shownTick());
  const start = events.find(event => event.kind === 'spawned' && event.tick > shownTick());
  /** @type {(tick: number, text: string) => Described} */
  const button = (tick, text) => el('button', '', { press: () => goTo(tick) }, text);
  if (end) return hint(`Despawned in tick ${end.tick} `, ...byWhom(end), '.', button(end.tick - 1, 'Show its last tick'));
  if (start) return hint(`It is spawned in tick ${start.tick} `, ...byWhom(start), '.', button(start.tick, 'Show that tick'));
  return hint('It does not exist at this tick.');
}

/** @type {(event: LifeEvent) => Described} */
function eventLine(event) {
  const { tick, kind, added, removed } = event;
  return el(
    'button',
    `event ${kind}${tick === shownTick() ? ' on' : ''}`,
    { press: () => goTo(tick) },
    span('when', String(tick)),
    span(
      '',
      span('what', `${kind} `, ...byWhom(event)),
      added.length > 0 && span('added', `+ ${added.join(', ')}`),
      kind === 'changed' && removed.length > 0 && span('removed', `− ${removed.join(', ')}`),
    ),
  );
}

/** @param {Life} answer */
function lifeLines({ from, to, existed, events, omitted, is_whole }) {
  const askForMore = () => {
    life.isAsked = true;
    refresh();
  };
  const missing = replaying() === 'allowed'
    ? hint(`Replaying; ticks ${from} to ${to} are known so far…`)
    : hint(`Followed since tick ${from}.`, el('button', '', { press: askForMore }, 'Replay the earlier ticks'));
  const beginning = existed ? `It was there at tick ${from}, where the recording begins.` : !events.length && 'The recording does not hold it.';
  const [first, ...later] = events.map(eventLine);
  return [is_whole ? beginning && hint(beginning) : missing, first, omitted > 0 && hint(`${count(omitted)} more changes`), ...later];
}

poll(async () => {
  const entity = view.selected?.entity;
  if (entity !== life.entity) Object.assign(life, { entity, answer: null, isAsked: false });
  if (!life.answer) render(byId('life'), !entity && hint('Select an entity to see what spawned it, and which components came and went.'));
  const replays = replaying();
  const answer = entity && await ask('life', { entity, replays });
  if (!answer || entity !== view.selected?.entity) return entity ? 0 : 1000;
  life.answer = answer;
  render(byId('life'), ...lifeLines(answer));
  return answer.is_whole || replays === 'avoided' ? 200 : 0;
}, reason => render(byId('life'), hint(`No life can be shown: ${reason}`)));
