/** Draws the screen of an xterm.js terminal as an SVG window, with every word at the place of its cells. */

const CELL = { width: 8.4, height: 20 };
const MARGIN = { side: 22, top: 48, bottom: 20 };
const FONTS = "'JetBrains Mono',ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace";

/** Fonts leave gaps between these, so they are drawn, by their arms: up, down, left and right. */
const ARMS = {
  ...{ "│": "ud", "┃": "ud", "┊": "ud", "─": "lr", "┼": "udlr", "├": "udr", "┤": "udl", "┬": "dlr", "┴": "ulr" },
  ...{ "┌": "dr", "╭": "dr", "┐": "dl", "╮": "dl", "└": "ur", "╰": "ur", "┘": "ul", "╯": "ul" },
};
const ARM_PATHS = {
  u: `v${-CELL.height / 2}`,
  d: `v${CELL.height / 2}`,
  l: `h${-CELL.width / 2}`,
  r: `h${CELL.width / 2}`,
};
const STROKES = { "┃": ' stroke-width="2.5"', "┊": ' stroke-dasharray="2 3"' };

/** `colours` are the terminal's own: `{ background, text, palette }`, with 16 in the palette. */
export function screenSvg(emulator, colours) {
  const { baseY, cursorX, cursorY } = emulator.buffer.active;
  const rows = Array.from({ length: emulator.rows }, (_, row) =>
    cellsOf(emulator.buffer.active.getLine(baseY + row), colours),
  );
  const used = rows.slice(0, 1 + rows.findLastIndex((cells) => cells.some((cell) => cell.text.trim())));
  const [width, height] = [xOf(emulator.cols) + MARGIN.side, yOf(used.length) + MARGIN.bottom];
  const hasCursor = !emulator._core.coreService.isCursorHidden;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-size="14" font-family="${FONTS}" style="font-variant-ligatures:none">`,
    `<rect width="${width}" height="${height}" rx="10" fill="${colours.background}" stroke="#8884"/>`,
    ...[0, 1, 2].map((dot) => `<circle cx="${MARGIN.side + 5 + 19 * dot}" cy="22" r="5.5" fill="#8885"/>`),
    ...used.map((cells, row) => shades(cells, row) + words(cells, row)).filter(Boolean),
    hasCursor ? `<path d="M${xOf(cursorX)} ${yOf(cursorY) + 2}v${CELL.height - 4}" stroke="${colours.text}"/>` : "",
    "</svg>\n",
  ].join("\n");
}

const rounded = (number) => Number(number.toFixed(1));
const xOf = (column) => rounded(MARGIN.side + column * CELL.width);
const yOf = (row) => MARGIN.top + row * CELL.height;

function cellsOf(line, colours) {
  return Array.from({ length: line.length }, (_, column) => {
    const cell = line.getCell(column);
    const ink = cell.isFgDefault() ? colours.text : colourOf(cell.getFgColor(), cell.isFgRGB(), colours);
    const paper = cell.isBgDefault() ? undefined : colourOf(cell.getBgColor(), cell.isBgRGB(), colours);
    const [fill, shade] = cell.isInverse() ? [paper ?? colours.background, ink] : [ink, paper];
    const style = [
      cell.isBold() && ' font-weight="bold"',
      cell.isItalic() && ' font-style="italic"',
      cell.isDim() && ' opacity=".6"',
      cell.isUnderline() ? ' text-decoration="underline"' : cell.isStrikethrough() && ' text-decoration="line-through"',
    ];
    return { column, text: cell.getChars(), fill, shade, style: style.filter(Boolean).join("") };
  });
}

function colourOf(value, isRgb, { palette }) {
  if (isRgb) return Bun.color(value, "hex");
  if (value < 16) return palette[value];
  const level = (step) => [0, 95, 135, 175, 215, 255][Math.floor((value - 16) / step) % 6];
  return Bun.color(value < 232 ? [36, 6, 1].map(level) : Array(3).fill(8 + 10 * (value - 232)), "hex");
}

/** Neighbouring cells for which `belongTogether` holds. */
function runsOf(cells, belongTogether) {
  const runs = [];
  for (const [column, cell] of cells.entries()) {
    if (column > 0 && belongTogether(cells[column - 1], cell)) runs.at(-1).push(cell);
    else runs.push([cell]);
  }
  return runs;
}

function shades(cells, row) {
  return runsOf(cells, (a, b) => a.shade === b.shade)
    .filter(([first]) => first.shade)
    .map((run) => {
      const size = `width="${rounded(run.length * CELL.width)}" height="${CELL.height}"`;
      return `<rect x="${xOf(run[0].column)}" y="${yOf(row)}" ${size} fill="${run[0].shade}" shape-rendering="crispEdges"/>`;
    })
    .join("");
}

function words(cells, row) {
  const isAscii = (cell) => /^[!-~]$/.test(cell.text);
  return runsOf(cells, (a, b) => isAscii(a) && isAscii(b) && a.fill === b.fill && a.style === b.style)
    .map((run) => {
      const [{ column, fill, style }, text] = [run[0], run.map((cell) => cell.text).join("")];
      if (Object.hasOwn(ARMS, text)) {
        const path = [...ARMS[text]].map((arm) => `M${xOf(column + 0.5)} ${yOf(row + 0.5)}${ARM_PATHS[arm]}`).join("");
        return `<path d="${path}" stroke="${fill}"${STROKES[text] ?? ""}${style}/>`;
      }
      return (
        text.trim() &&
        `<text x="${xOf(column)}" y="${yOf(row) + 15}" fill="${fill}"${style}>${Bun.escapeHTML(text)}</text>`
      );
    })
    .join("");
}
