import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.linking_report();
const bytes = new Uint8Array(instance.exports.memory.buffer, start);
process.stdout.write(bytes.slice(0, bytes.indexOf(0)));
