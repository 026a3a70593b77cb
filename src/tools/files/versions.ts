/** Versions of files that the model has seen. The log has their hashes; the latest few are also kept whole, here. */

/** A larger file is not hashed, and so cannot be changed by a tool. */
export const MAX_FILE_BYTES = 10_000_000;
const MAX_KEPT_VERSIONS = 32;
const MAX_KEPT_BYTES = 256_000;

/** By hash, oldest first. */
const kept = new Map<string, Buffer>();

export const hashOf = (bytes: Buffer): string => Bun.CryptoHasher.hash("sha256", bytes, "base64url");

export const recall = (hash: string): Buffer | undefined => kept.get(hash);

/** Returns the version's hash. */
export function remember(bytes: Buffer): string {
  const hash = hashOf(bytes);
  kept.delete(hash);
  if (bytes.length <= MAX_KEPT_BYTES) kept.set(hash, bytes);
  const [oldest] = kept.keys();
  if (oldest && kept.size > MAX_KEPT_VERSIONS) kept.delete(oldest);
  return hash;
}
