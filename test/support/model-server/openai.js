/** What OpenAI's two protocols share. */
import { checkUnicode, hasRepeats, inspectImage, isObject, Refusal, refuseIf, TOOL_NAME } from "./rules.js";

export function errorBody(status, fields) {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { type, param: null, code: status === 429 ? "rate_limit_exceeded" : null, ...fields } };
}

export const partsOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));

export const textOf = (content) =>
  partsOf(content)
    .flatMap((part) => part.text ?? [])
    .join("\n");

/** Images have their data URL as `url`. */
export function itemsOf(kind, content) {
  return partsOf(content).map(({ text, image_url }) =>
    image_url ? { kind: "image", text: "", url: image_url.url ?? image_url } : { kind, text },
  );
}

export function checkEffort(model, effort) {
  if (effort === undefined || !model.startsWith("gpt-6")) return;
  const efforts = ["low", "medium", "high", "xhigh", "max"];
  if (["gpt-6-sol", "gpt-6-luna", "gpt-6.1-terra"].includes(model)) efforts.push("none");
  refuseIf(!efforts.includes(effort), `Unsupported value: '${effort}' is not supported with the '${model}' model.`, {
    param: "reasoning.effort",
    code: "unsupported_value",
  });
}

export async function checkToolsAndItems({ tools, items }, longestId) {
  const calls = items.filter((item) => item.kind === "call");
  for (const name of [...tools, ...calls.map((call) => call.name)]) {
    refuseIf(!TOOL_NAME.test(name ?? ""), `Invalid 'name': '${name}' does not match pattern '^[a-zA-Z0-9_-]+$'.`);
  }
  refuseIf(hasRepeats(tools), "Invalid 'tools': function names must be unique.");
  refuseIf(hasRepeats(calls.map((call) => call.id)), "Duplicate tool call id found in the request.");
  for (const { id, text } of calls) {
    refuseIf(!id, "Invalid 'id': empty string. Expected a string with minimum length 1.");
    refuseIf(
      id.length > longestId,
      `Invalid 'id': string too long. Expected a string with maximum length ${longestId}.`,
    );
    checkArguments(text);
  }
  for (const { kind, text, url } of items) {
    refuseIf(["user", "assistant", "result"].includes(kind) && !text?.trim(), `The ${kind} content must not be empty.`);
    if (kind !== "image") continue;
    const image = await inspectImage(/^data:image\/\w+;base64,(.*)$/s.exec(url)?.[1] ?? "");
    refuseIf(!image, "You uploaded an unsupported image. Please make sure your image is valid.", {
      code: "invalid_image_format",
    });
  }
  refuseIf(items.length === 0, "The conversation must not be empty.");
  refuseIf(items.at(-1).kind === "assistant", "Expected last role User or Tool but got assistant");
}

function checkArguments(text) {
  let parsed;
  try {
    parsed = JSON.parse(text);
  } catch {
    throw new Refusal("Invalid tool call arguments: they are not valid JSON.");
  }
  refuseIf(!isObject(parsed), "Invalid tool call arguments: they must be a JSON object.");
  checkUnicode(parsed);
}
