/** The clipboard of the machine that the user sits at, as far as it can be reached from here. */

const TIMEOUT_MS = 5000;
/** Terminals drop or cut longer sequences. */
const LONGEST_SEQUENCE = 100_000;
const LARGEST_IMAGE_BYTES = 50_000_000;
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp"];

const POWERSHELL_SCRIPT = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$image = [Windows.Forms.Clipboard]::GetImage()
if ($image) {
  $png = New-Object IO.MemoryStream
  $image.Save($png, [Drawing.Imaging.ImageFormat]::Png)
  [Console]::Out.Write([Convert]::ToBase64String($png.ToArray()))
}`;

type Argv = [program: string, ...args: string[]];

/** Over ssh, the clipboard of macOS or Windows is another machine's. A display is the user's own, forwarded. */
const isRemote = (): boolean => Boolean(process.env.SSH_CONNECTION || process.env.SSH_TTY);
const isAtMac = (): boolean => process.platform === "darwin" && !isRemote();
const isAtWindows = (): boolean => Boolean(process.env.WSL_DISTRO_NAME) && !isRemote();
const isInstalled = (program: string): boolean => Bun.which(program, { PATH: process.env.PATH }) !== null;

/** Asks both the terminal and a program, since a terminal never says whether it obeyed. */
export async function copyText(text: string, writeToTerminal: (sequence: string) => void): Promise<void> {
  const sequence = `\x1b]52;c;${Buffer.from(text).toBase64()}\x07`;
  const fits = sequence.length <= LONGEST_SEQUENCE;
  if (fits) writeToTerminal(sequence);
  // By default tmux ignores that sequence from a program, but sends one itself when asked like this.
  const isInTmux = Boolean(process.env.TMUX) && (await give(["tmux", "load-buffer", "-w", "-"], Buffer.from(text)));
  if ((await copyByProgram(text)) || fits || isInTmux) return;
  throw new Error("The text is too long to copy through the terminal, and no wl-copy, xclip or xsel took it.");
}

async function copyByProgram(text: string): Promise<boolean> {
  const { WAYLAND_DISPLAY, DISPLAY } = process.env;
  const ways: [applies: unknown, argv: Argv, encoding?: BufferEncoding][] = [
    [isAtMac(), ["env", "LC_ALL=en_US.UTF-8", "pbcopy"]],
    [isAtWindows(), ["clip.exe"], "utf16le"],
    [WAYLAND_DISPLAY, ["wl-copy", "--type", "text/plain"]],
    [DISPLAY, ["xclip", "-selection", "clipboard"]],
    [DISPLAY, ["xsel", "--clipboard", "--input"]],
  ];
  for (const [applies, argv, encoding] of ways) {
    if (applies && (await give(argv, Buffer.from(text, encoding)))) return true;
  }
  return false;
}

async function give(argv: Argv, input: Buffer): Promise<boolean> {
  if (!isInstalled(argv[0])) return false;
  // Some stay behind to serve the text, so they get no pipe to hold open, and a session of their own.
  const child = Bun.spawn(argv, {
    env: process.env,
    stdio: [input, "ignore", "ignore"],
    detached: true,
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  return (await child.exited) === 0;
}

/** The bytes of an image file, or undefined if the clipboard holds no image. */
export async function readClipboardImage(): Promise<Uint8Array | undefined> {
  const { WAYLAND_DISPLAY, DISPLAY } = process.env;
  if (isAtMac()) return Bun.Image.fromClipboard()?.png().bytes();
  if (isAtWindows() && isInstalled("powershell.exe")) {
    const base64 = await take([
      "powershell.exe",
      "-NoProfile",
      "-NonInteractive",
      "-STA",
      "-Command",
      POWERSHELL_SCRIPT,
    ]);
    return base64 && Buffer.from(base64.toString(), "base64");
  }
  if (WAYLAND_DISPLAY && isInstalled("wl-paste")) {
    return takeImage(["wl-paste", "--list-types"], ["wl-paste", "--no-newline", "--type"]);
  }
  if (DISPLAY && isInstalled("xclip")) {
    const byType: Argv = ["xclip", "-selection", "clipboard", "-out", "-target"];
    return takeImage([...byType, "TARGETS"], byType);
  }
  throw new Error(`${whyNoImages()} You can also give the image's path.`);
}

function whyNoImages(): string {
  if (isAtWindows()) return "To paste images, put powershell.exe on the PATH.";
  if (process.env.WAYLAND_DISPLAY) return "To paste images, install wl-clipboard.";
  if (process.env.DISPLAY) return "To paste images, install xclip.";
  return isRemote()
    ? "Images cannot be pasted over ssh."
    : "There is no display, so no clipboard to paste images from.";
}

async function takeImage(listTypes: Argv, byType: Argv): Promise<Uint8Array | undefined> {
  const offered = (await take(listTypes))?.toString().split("\n");
  const type = IMAGE_TYPES.find((each) => offered?.includes(each));
  return type === undefined ? undefined : take([...byType, type]);
}

/** Undefined if the program prints nothing or fails, which is how these say that the clipboard is empty. */
async function take(argv: Argv): Promise<Buffer | undefined> {
  const child = Bun.spawn(argv, {
    env: process.env,
    stdio: ["ignore", "pipe", "ignore"],
    maxBuffer: LARGEST_IMAGE_BYTES,
    killSignal: "SIGKILL",
  });
  const finished = await Promise.race([
    Promise.all([new Response(child.stdout).arrayBuffer(), child.exited]),
    Bun.sleep(TIMEOUT_MS),
  ]);
  if (!finished) {
    child.kill("SIGKILL");
    throw new Error(`${argv[0]} did not answer within ${TIMEOUT_MS / 1000} s.`);
  }
  const [output, code] = finished;
  if (output.byteLength > LARGEST_IMAGE_BYTES) {
    throw new Error(`The image in the clipboard is over the limit of ${LARGEST_IMAGE_BYTES / 1e6} MB.`);
  }
  return code === 0 && output.byteLength > 0 ? Buffer.from(output) : undefined;
}
