// A thin wrapper over libschottky, which builds and reads keys with no server.
import koffi from "koffi";

// Node has this, and TypeScript does not know it yet.
declare global {
  interface JSON {
    rawJSON(text: string): object;
  }
}

type Result = { data?: bigint; size?: number };
export type Fields = unknown[] | Record<string, unknown>;
export type KeyRange = { start: Buffer; stop: Buffer };

koffi.struct("result", { data: "void *", size: "size_t" });
const library = koffi.load("libschottky.so.1");
const open = library.func("int schottky_open(str, size_t, _Out_ void **)");
const close = library.func("void schottky_close(void *)");
const encode = library.func("int schottky_encode(void *, str, _Out_ result *)");
const decode = library.func("int schottky_decode(void *, void *, size_t, _Out_ result *)");
const prefixBounds = library.func(
  "int schottky_prefix_bounds(void *, str, _Out_ result *, _Out_ result *)",
);
const free = library.func("void schottky_free(result *)");
const lastError = library.func("str schottky_error()");

function check(status: number): void {
  if (status !== 0) throw new Error(lastError());
}

function take(result: Result): Buffer {
  const bytes = Buffer.from(new Uint8Array(koffi.view(result.data, result.size ?? 0)));
  free(result);
  return bytes;
}

function toJson(fields: Fields): string {
  return JSON.stringify(fields, function (name, value) {
    // JSON would drop these, or make null of them.
    if (value === undefined || (value === null && this[name] instanceof Date)) {
      throw new TypeError(`the value at ${name} is undefined or an invalid Date`);
    }
    if (typeof value === "bigint") return JSON.rawJSON(String(value));
    // JSON would make null of NaN and the infinities.
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  });
}

/** A number that JavaScript would round or respell stays raw JSON, so that it loses no digit. */
export function parseFields(json: string): Record<string, unknown> {
  return JSON.parse(json, (_, value, context?: { source?: string }) => {
    const source = context?.source ?? "";
    if (typeof value !== "number") return value;
    const isExact = String(value) === source && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    return isExact ? value : JSON.rawJSON(source);
  });
}

/** The keys of one descriptor, or of the export that a manifest describes. */
export class Codec implements Disposable {
  #codec: unknown;

  constructor(descriptor: string) {
    const opened = [null];
    check(open(descriptor, Buffer.byteLength(descriptor), opened));
    this.#codec = opened[0];
  }

  /** The key of these fields, or the prefix of the keys that begin with them. */
  encode(fields: Fields): Buffer {
    const key: Result = {};
    check(encode(this.#handle(), toJson(fields), key));
    return take(key);
  }

  /** The key's fields, by name. */
  decode(key: Buffer): Record<string, unknown> {
    const json: Result = {};
    check(decode(this.#handle(), key, key.length, json));
    return parseFields(take(json).toString());
  }

  /** The keys that begin with these fields: from `start` up to, but not including, `stop`. */
  prefixBounds(fields: Fields): KeyRange {
    const start: Result = {};
    const stop: Result = {};
    check(prefixBounds(this.#handle(), toJson(fields), start, stop));
    return { start: take(start), stop: take(stop) };
  }

  [Symbol.dispose](): void {
    close(this.#codec);
    this.#codec = null;
  }

  #handle(): unknown {
    if (this.#codec === null) throw new Error("the codec is closed");
    return this.#codec;
  }
}
