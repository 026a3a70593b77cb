/**
 * A real pipe. Bun connects children with sockets, and Linux cannot reopen a socket by name, which breaks
 * `echo x >/dev/stderr` and `tee /dev/stdout`. Asking the C library costs less than a relaying process would.
 */
import { dlopen } from "bun:ffi";

/** musl answers to this name of glibc's too. */
const C_LIBRARY = process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6";
const { symbols } = dlopen(C_LIBRARY, { pipe: { args: ["ptr"], returns: "int" } });

export function openPipe(): { readEnd: number; writeEnd: number } {
  const ends = new Int32Array(2);
  if (symbols.pipe(ends) !== 0) throw new Error("cannot open a pipe: too many files are open");
  const [readEnd = -1, writeEnd = -1] = ends;
  return { readEnd, writeEnd };
}
