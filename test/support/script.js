/** Short ways to write a model's script. */

export const call = (name, args) => ({ calls: [{ name, args }] });
export const bash = (command) => call("bash", { command });
export const read = (file_path) => call("read", { file_path });
export const write = (file_path, content) => call("write", { file_path, content });
export const edit = (file_path, old_string, new_string) => call("edit", { file_path, old_string, new_string });
/** Several calls in one reply. */
export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });

/** Text that a test sends piece by piece, as the `text` or `thinking` of a reply. */
export function liveText() {
  let controller;
  const stream = new ReadableStream({
    start(given) {
      controller = given;
    },
  });
  return Object.assign(stream, { say: (text) => controller.enqueue(text), end: () => controller.close() });
}

/** A command that runs until it is killed, and first writes its process id to `name`. */
export const endlessCommand = (name) => `echo $$ > ${name}.tmp; mv ${name}.tmp ${name}; exec sleep 600`;
