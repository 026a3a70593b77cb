export const quantile = (values, q) =>
  Number(values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * q)].toFixed(1));

/** Milliseconds from `act` until the screen shows `text`, without the delay that polling would add. */
export function timeUntilShown(terminal, text, act) {
  return new Promise((resolve) => {
    const began = performance.now();
    const watching = terminal.emulator.onWriteParsed(() => {
      if (!terminal.screen().includes(text)) return;
      watching.dispose();
      resolve(performance.now() - began);
    });
    act();
  });
}

/** How long each of `count` keys takes to be echoed. Leaves the editor empty. */
export async function echoTimes(terminal, count) {
  const times = [];
  for (let typed = "Q"; typed.length <= count; typed += "Q") {
    await Bun.sleep(15);
    times.push(await timeUntilShown(terminal, typed, () => terminal.press("Q")));
  }
  terminal.press("\x15");
  await terminal.hides("QQ");
  return times;
}
