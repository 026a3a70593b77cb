/** A command takes all the text after it as its own, so it must never be joined to a message, in either order. */
const isCommand = (text: string): boolean => /^\s*[!/]/.test(text);

/** Puts texts that came back unsent ahead of the draft. Those that cannot be joined to the rest are set aside. */
export function joinDrafts(returned: string[], draft: string): { text: string; setAside: string[] } {
  const all = [...returned, draft].filter(Boolean);
  if (all.length <= 1) return { text: all[0] ?? "", setAside: [] };
  if (isCommand(draft)) return { text: draft, setAside: returned };
  const messages = all.filter((text) => !isCommand(text));
  const joined = messages.join("\n");
  // What was to stay out of history still is.
  const isOffRecord = !joined.startsWith(" ") && messages.some((text) => text.startsWith(" "));
  return { text: isOffRecord ? ` ${joined}` : joined, setAside: all.filter(isCommand) };
}
