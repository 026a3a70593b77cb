/** Pictures among finished lines, through kitty's graphics protocol or iTerm2's. */

export type ImageProtocol = "kitty" | "iterm2";

/** A PNG in base64, and its size in pixels. */
export interface Thumbnail {
  png: string;
  width: number;
  height: number;
}

/** Enough for a sharp picture of the size that is drawn, and quick to send. */
const LONGEST_SIDE = 800;
const MAX_PIXELS = 100_000_000;
/** A typical cell. The terminal keeps the picture's proportions whatever its own cells are. */
const CELL = { width: 9, height: 18 };
const KITTY_CHUNK = /.{1,4096}/g;

export function imageProtocol(env: Record<string, string | undefined>): ImageProtocol | undefined {
  const { TERM = "", TERM_PROGRAM = "", LC_TERMINAL = "" } = env;
  // A multiplexer inherits the outer terminal's variables, but does not pass its pictures on.
  if (env.TMUX || env.ZELLIJ || /^(tmux|screen)/.test(TERM)) return undefined;
  if (/kitty|ghostty/.test(TERM) || TERM_PROGRAM === "ghostty") return "kitty";
  // Of iTerm2's variables, only LC_TERMINAL comes along through ssh.
  return ["iTerm.app", "iTerm2", "WezTerm"].includes(TERM_PROGRAM || LC_TERMINAL) ? "iterm2" : undefined;
}

/** Encoding afresh also means that a terminal never gets bytes that someone else chose. */
export async function makeThumbnail(base64: string): Promise<Thumbnail> {
  const image = new Bun.Image(Buffer.from(base64, "base64"), { maxPixels: MAX_PIXELS });
  const png = await image
    .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: "inside", withoutEnlargement: true })
    .png()
    .toBase64();
  return { png, width: image.width, height: image.height };
}

/** Draws the picture at the cursor, and leaves the cursor on its last row. So it can only be a finished line. */
export function imageLine(
  { png, width, height }: Thumbnail,
  protocol: ImageProtocol,
  room: { columns: number; rows: number },
): string {
  const scale = Math.min(1, (room.columns * CELL.width) / width, (room.rows * CELL.height) / height);
  const columns = Math.max(1, Math.floor((width * scale) / CELL.width));
  if (protocol === "iterm2") {
    return `\x1b]1337;File=inline=1;size=${Buffer.byteLength(png, "base64")};width=${columns}:${png}\x07`;
  }
  // `q=2` asks for no reply, which would arrive among the keys.
  return (png.match(KITTY_CHUNK) ?? [])
    .map((chunk, index, { length }) => {
      const opening = index === 0 ? `a=T,f=100,q=2,c=${columns},` : "";
      return `\x1b_G${opening}m=${index < length - 1 ? 1 : 0};${chunk}\x1b\\`;
    })
    .join("");
}
