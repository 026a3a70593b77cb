/** Text that looks like secrets. It is made when the tests run, so that no scanner takes the source for a leak. */

let count = 0;

/** Letters and digits: the same on every run, and never the same twice in one. */
export function random(length) {
  const text = Bun.SHA512.hash(String(count++), "base64").replace(/\W/g, "");
  return `a1${text}`.slice(0, length);
}

export const KEY_LINES = [random(64), `${random(30)}+/${random(32)}`, random(64), `${random(10)}==`];

export const PRIVATE_KEY = ["BEGIN", "END"]
  .map((side) => `-----${side} RSA PRIVATE KEY-----`)
  .join(`\n${KEY_LINES.join("\n")}\n`);
