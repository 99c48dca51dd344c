import { readFileSync } from "node:fs";

const [module, fps] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const checksum = BigInt.asUintN(64, instance.exports.replay_checksum(Number(fps)));
console.log(checksum.toString(16).padStart(16, "0"));
