// What the game answers to each request, for the type check. `../protocol.rs` has the requests.

/** An entity's 64 bits, in decimal. */
type Id = string;
/** An entity's place in the order of the list. */
type Key = [group: number, id: Id];

interface Link { id: Id; label: string; title?: string | null }
interface Target { entity: Id | null; name: string; field: string }

type FrameRecord = [length: number, work: number, ticks: number, spilled: boolean, rolledBack: number, inspecting: number];

interface Status {
  tick: number;
  hz: number;
  paused: boolean;
  is_file: boolean;
  in_session: boolean;
  recorded: [first: number, last: number] | null;
  recorded_bytes: number | null;
  recording_error: string | null;
  crashed_in: number | null;
  diverged: number | null;
  frame_count: number;
  frames: FrameRecord[];
  timings: Record<string, [runs: number, micros: number]>;
}

interface Outline {
  name: string;
  key: string;
  location: string;
  is_tick: boolean;
  every: number;
  reads: string[];
  writes: string[];
  takes_world: boolean;
  issues_commands: boolean;
  steps: (Outline | null)[] | null;
}

interface EntityRow extends Link {
  key: Key;
  alive: boolean;
  matches: boolean;
  others: string[];
  summary?: string;
  fields: [name: string, text: string][];
}

interface Entities {
  total: number;
  of: number;
  is_complete: boolean;
  is_scanning: boolean;
  hint: string | null;
  offset: number;
  rows: EntityRow[];
}

/** A value. Of its `len` parts it holds some, from the one at `first` on. */
interface Tree {
  kind: 'entity' | 'bool' | 'number' | 'text' | 'variant' | 'group' | 'opaque';
  text: string;
  id?: Id;
  parts: [name: string, part: Tree][];
  first: number;
  len: number;
}

interface Card { name: string; is_copy: boolean; has_history: boolean; value: Tree }

interface Details {
  title: string | null;
  label: string;
  alive: boolean;
  cards: Card[];
  links: { name: string; entities: Link[]; has_more: boolean }[];
  millis: number;
}

/** A field's text and its number, or null while it does not exist. */
type Sample = [text: string, number: number | null] | null;

interface Stretch {
  from: number;
  to: number;
  start: Sample;
  changes: [tick: number, system: string, byCommand: boolean, after: Sample][];
}

interface LifeEvent {
  tick: number;
  system: string;
  by_command: boolean;
  kind: 'spawned' | 'changed' | 'despawned';
  added: string[];
  removed: string[];
}

interface Life {
  from: number;
  to: number;
  existed: boolean;
  events: LifeEvent[];
  omitted: number;
  is_whole: boolean;
  diverged: number | null;
}

interface Answers {
  status: Status;
  schedule: Outline[];
  entities: Entities;
  completions: { word: string; options: string[] };
  /** `../map.rs` has the layout. */
  map: ArrayBuffer;
  singletons: { rows: { name: string; summary: string | null; is_transient: boolean }[]; millis: number };
  types: { rows: { name: string; entities: number; bytes: number }[] };
  details: Details;
  field: { text: string; read_only: string | null };
  history: { stretches: Stretch[]; is_replaying: boolean; diverged: number | null };
  life: Life;
  trail: { points: [x: number, y: number, z: number][]; is_replaying: boolean };
  first_match: { is_over: boolean; tick: number; entity: Link | null; hint: string | null; diverged: number | null };
  crash: object;
  pause: object;
  step: object;
  edit: object;
  rewind: object;
}
