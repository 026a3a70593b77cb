import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadImage } from "../../src/tools/files/image.ts";
import { put, ROOT, scratchFolder } from "../support/world.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const TEXT = "-n 你好\n$(x) \x1b\x07\n";
const [X11, WAYLAND, WSL] = [{ DISPLAY: "stand-in" }, { WAYLAND_DISPLAY: "stand-in" }, { WSL_DISTRO_NAME: "stand-in" }];
const KEEP = '/bin/cat > "$KEPT/$(/usr/bin/basename "$0")"';

/** Evaluates `expression` in a process whose PATH holds nothing but `programs`, which are shell scripts. */
async function withPrograms(programs, env, expression) {
  const [bin, home, keep] = [scratchFolder(), scratchFolder(), scratchFolder()];
  for (const [name, script] of Object.entries(programs)) chmodSync(put(join(bin, name), `#!/bin/sh\n${script}`), 0o755);
  const script = `
    const { copyText, readClipboardImage } = await import(${JSON.stringify(join(ROOT, "src/term/clipboard.ts"))});
    let written = "";
    const toTerminal = (sequence) => { written += sequence; };
    const ended = await (${expression}).then((image) => ({ image: image?.toBase64() }), ({ message }) => ({ message }));
    console.log(JSON.stringify({ ...ended, written }));
    process.exit();`;
  const child = Bun.spawn([process.execPath, "--eval", script], { env: { PATH: bin, HOME: home, KEPT: keep, ...env } });
  const result = await child.stdout.json();
  const kept = Object.fromEntries(readdirSync(keep).map((name) => [name, readFileSync(join(keep, name))]));
  return { ...result, kept };
}

const copy = (programs, env) => withPrograms(programs, env, `copyText(${JSON.stringify(TEXT)}, toTerminal)`);
const paste = (programs, env) => withPrograms(programs, env, "readClipboardImage()");

// On macOS these would reach the real clipboard.
describe.skipIf(process.platform === "darwin")("the clipboard", () => {
  const all = Object.fromEntries(["wl-copy", "xclip", "xsel", "clip.exe", "tmux"].map((name) => [name, KEEP]));

  test.each([
    ["nothing else", {}, {}],
    ["wl-copy", { ...WAYLAND, ...X11 }, { "wl-copy": Buffer.from(TEXT) }],
    ["xclip", X11, { xclip: Buffer.from(TEXT) }],
    ["clip.exe", { ...WSL, ...WAYLAND }, { "clip.exe": Buffer.from(TEXT, "utf16le") }],
    ["tmux", { TMUX: "stand-in" }, { tmux: Buffer.from(TEXT) }],
    ["not a remote machine's program", { ...WSL, SSH_CONNECTION: "stand-in" }, {}],
  ])("text goes to the terminal, and to %s", async (_, env, kept) => {
    expect(await copy(all, env)).toEqual({ written: `\x1b]52;c;${Buffer.from(TEXT).toBase64()}\x07`, kept });
  });

  test("a program that fails gives way to the next", async () => {
    const { kept } = await copy({ xclip: "exit 1", xsel: KEEP }, { ...WAYLAND, ...X11 });
    expect(kept).toEqual({ xsel: Buffer.from(TEXT) });
  });

  test("text too long for a terminal needs a program", async () => {
    const copyLong = (programs) => withPrograms(programs, X11, 'copyText("x".repeat(1e6), toTerminal)');
    expect(await copyLong({})).toMatchObject({ written: "", message: expect.stringContaining("too long") });
    expect(await copyLong({ xclip: KEEP })).toEqual({ written: "", kept: { xclip: Buffer.alloc(1e6, "x") } });
  });

  const offering = (types, print = "printf picture") =>
    `case "$*" in *--list-types|*TARGETS) printf '${types}' ;; *image/jpeg) ${print} ;; *) printf text ;; esac`;

  test.each([
    ["wl-paste", WAYLAND, offering("text/html\\nimage/jpeg\\n")],
    ["xclip", X11, offering("TARGETS\\nimage/jpeg\\n")],
    ["powershell.exe", WSL, `printf ${btoa("picture")}`],
  ])("an image comes from %s", async (name, env, script) => {
    expect((await paste({ [name]: script }, env)).image).toBe(btoa("picture"));
  });

  test.each([offering("text/plain\\n"), "exit 1"])("text, or nothing, is no image (%#)", async (script) => {
    expect(await paste({ xclip: script }, X11)).toEqual({ written: "", kept: {} });
  });

  test.each([
    ["install wl-clipboard", WAYLAND, {}],
    ["install xclip", X11, {}],
    ["over ssh", { SSH_TTY: "stand-in" }, {}],
    ["limit of 50 MB", X11, { xclip: offering("image/jpeg", "exec /bin/cat /dev/zero") }],
    ["xclip did not answer", X11, { xclip: "exec /bin/sleep 60" }],
  ])("pasting says why it cannot: %s", async (reason, env, programs) => {
    expect((await paste(programs, env)).message).toContain(reason);
  });
});

test("an attached image is scaled, and anything else is refused with the reason", async () => {
  const folder = scratchFolder();
  const wide = await new Bun.Image(Buffer.from(PIXEL, "base64")).resize(4000, 40).png().bytes();
  const { data, mediaType } = await loadImage(put(join(folder, "wide.jpg"), wide));
  expect(mediaType).toBe("image/png");
  expect(await new Bun.Image(Buffer.from(data, "base64")).metadata()).toMatchObject({ width: 2000, height: 20 });

  Bun.spawnSync(["mkfifo", join(folder, "pipe.png")]);
  await expect(loadImage(join(folder, "pipe.png"))).rejects.toThrow("named pipe");
  await expect(loadImage(join(folder, "none.png"))).rejects.toThrow(/none.png does not exist.$/);
  await expect(loadImage(folder)).rejects.toThrow("is a folder");
  await expect(loadImage(put(join(folder, "text.png"), "words"))).rejects.toThrow("is not a PNG");
  await expect(loadImage(put(join(folder, "cut.png"), wide.slice(0, 60)))).rejects.toThrow("cannot be shown");
});
