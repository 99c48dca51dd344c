// Numbers, values and writers as text.

/** @param {number} number */
const count = number => number.toLocaleString('en');

/**
 * Shortens the floats in a text to five digits.
 * @param {string} text
 */
function rounded(text) {
  return text.replace(/"(?:[^"\\]|\\.)*"?|\d+\.\d{3,}(?:e-?\d+)?/g, part => {
    if (part.startsWith('"')) return part;
    return Number(part) >= 1e5 ? Number(part).toPrecision(7) : String(Number(Number(part).toPrecision(5)));
  });
}

/** @param {number} size */
function bytes(size) {
  if (size < 1e3) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

/** @param {number} time */
function micros(time) {
  if (time >= 1000) return `${(time / 1000).toFixed(1)} ms`;
  return `${time.toFixed(time < 10 ? 1 : 0)} µs`;
}

/**
 * A whole number as people type one, with its digits in groups or not; NaN for any other text.
 * @param {string} text
 */
function wholeNumber(text) {
  const plain = text.normalize('NFKC').trim();
  return /^(\d+|\d{1,3}([\s,_]\d{3})+)$/.test(plain) ? Number(plain.replace(/\D/g, '')) : NaN;
}

/**
 * An id as the game prints it. Its high half is the generation, and the top bit of its low half marks a display entity.
 * @param {Id} id
 */
function idLabel(id) {
  const bits = BigInt(id);
  return `${bits & 0x8000_0000n ? 'display ' : ''}${bits & 0x7fff_ffffn}v${bits >> 32n}`;
}

/** @type {(system: string, byCommand: boolean) => string} */
const writerName = (system, byCommand) => (byCommand ? `${system} (command)` : system);

/** @type {(value: Tree | undefined, ...names: string[]) => Tree | undefined} */
const partAt = (value, ...names) => names.reduce((whole, name) => whole?.parts.find(([own]) => own === name)?.[1], value);

/** @param {Tree} value */
function leafText({ kind, text }) {
  if (kind === 'number') return rounded(text);
  return kind === 'text' ? `"${text}"` : text;
}

/**
 * A `Delta` or a `Duration` in seconds, or NaN for any other value.
 * @param {Tree | undefined} value
 */
function seconds(value) {
  const [secs, attos, nanos] = ['secs', 'attos', 'nanos'].map(name => Number(partAt(value, name)?.text));
  return value?.len === 2 ? Number((secs + (Number.isNaN(attos) ? nanos / 1e9 : attos / 1e18)).toFixed(4)) : NaN;
}

/**
 * A span of time or a `Timer` as one would say it, or null for any other value.
 * @param {Tree} value
 */
function timeText(value) {
  if (!Number.isNaN(seconds(value))) return `${seconds(value)} s`;
  const [elapsed, period] = [partAt(value, 'watch', 'elapsed'), partAt(value, 'period')].map(seconds);
  if (Number.isNaN(elapsed + period)) return null;
  const flags = [['repeats'], ['finished'], ['watch', 'paused']].filter(path => partAt(value, ...path)?.text === 'true');
  return [`${elapsed} of ${period} s`, ...flags.map(path => path.at(-1))].join(', ');
}

/** @type {(value: Tree) => string} One line for a value with parts. */
function preview(value) {
  if (value.len === 0) return leafText(value);
  const parts = value.parts.slice(0, 8).map(([name, part]) => (/^\d+$/.test(name) ? '' : `${name}: `) + preview(part));
  return timeText(value) ?? `{ ${[...parts, ...(parts.length < value.len ? ['…'] : [])].join(', ')} }`;
}
