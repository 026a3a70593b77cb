/** For the tables of wire details, which would be slow with a process for each row: an adapter, called directly. */
import { createModel } from "../../src/models/create-model.ts";
import { startModel } from "../support/model-server.js";
import { defer } from "../support/world.js";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const text = (value) => ({ type: "text", text: value });
export const user = (value) => ({ role: "user", content: [text(value)] });
export const ofType = (events, type) => events.filter((event) => event.type === type);

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const DONE = "data: [DONE]\n\n";

export async function connect(protocol, script, endpoint = {}) {
  const server = await startModel(script);
  defer(() => {
    server.stop();
    if (server.violations.length) throw new Error(`The model server refused: ${server.violations.join("; ")}`);
  });
  const model = createModel({
    provider: "test",
    protocol,
    baseUrl: protocol === "anthropic" ? server.url : `${server.url}/v1`,
    modelId: "scripted",
    timeouts: { firstByteMs: 20_000, idleMs: 20_000 },
    ...endpoint,
  });
  const pieces = [];
  const base = { sessionId: "session-1", system: "Be brief.", tools: [], messages: [user("go")], thinking: "auto" };
  const ask = (request, signal = new AbortController().signal) =>
    model.reply({ ...base, ...request }, signal, (piece) => pieces.push(piece));
  return { server, model, pieces, ask };
}

/** The history after a reply: its parts, and a result for each call. */
export function after(reply) {
  const parts = reply.parts.map((part) => (part.type === "call" ? { ...part, id: part.providerId } : part));
  const results = ofType(parts, "call").map(({ id, name }) => ({
    callId: id,
    name,
    content: [text("done")],
    isError: false,
  }));
  return [user("go"), { role: "assistant", parts }, results.length ? { role: "tool", results } : user("more")];
}

export async function failureOf(promise) {
  const [outcome] = await Promise.allSettled([promise]);
  if (outcome.status === "fulfilled") throw new Error(`Expected a failure, got ${JSON.stringify(outcome.value)}`);
  return outcome.reason;
}
