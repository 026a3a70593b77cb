/** Colours on a test's terminal. */

/** Makes the terminal answer when it is asked for its background, which the emulator alone does not. */
export function tellBackground(terminal, hex) {
  const channels = hex.match(/\w\w/g).map((byte) => byte + byte);
  terminal.emulator.parser.registerOscHandler(11, () => {
    terminal.press(`\x1b]11;rgb:${channels.join("/")}\x1b\\`);
    return true;
  });
}

/** The cell `offset` columns after the start of the last `text` in the terminal, and how it is painted. */
export function cellAt(terminal, text, offset = 0) {
  const buffer = terminal.emulator.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  const line = lines.findLast((each) => each.translateToString().includes(text));
  const cell = line.getCell(line.translateToString().indexOf(text) + offset);
  const colour = (isDefault, isRgb, value) => (isDefault ? undefined : isRgb ? Bun.color(value, "hex") : value);
  return {
    text: cell.getChars(),
    ink: colour(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    shade: colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
    isUnderlined: Boolean(cell.isUnderline()),
  };
}
