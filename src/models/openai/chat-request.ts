/** A request in the form of Chat Completions, kept to what the many servers that speak it all take. */
import type * as Api from "openai/resources/chat/completions/completions";
import type { CallResult, Message, ModelRequest } from "../../core/model.ts";
import type { Content, ReplyPart } from "../../protocol/content.ts";
import { lookUpModel } from "../catalog.ts";
import type { Endpoint } from "../endpoint.ts";
import { dataUrl, effortOf, joinTexts } from "./common.ts";

/** What a part keeps as `native`. */
export type ChatNative = {
  /** The field of the message that this part's text goes back in. */
  field?: string;
  /** Fields that go back on the message, and on this call. */
  message?: Record<string, unknown>;
  call?: Record<string, unknown>;
};

const HOSTED_BY_OPENAI = /^(gpt-\d|o\d)/;

export function chatRequest(endpoint: Endpoint, request: ModelRequest): Api.ChatCompletionCreateParamsStreaming {
  const { modelId, maxOutputTokens } = endpoint;
  const model = lookUpModel(modelId);
  const { system, tools, thinking } = request;
  // OpenAI's own models take tools in this protocol only while they do not reason.
  const level = thinking === "auto" && tools.length > 0 && model?.off === "none" ? "off" : thinking;
  return {
    model: modelId,
    stream: true,
    stream_options: { include_usage: true },
    reasoning_effort: effortOf(model, level),
    // Other servers ignore the newer fields, or refuse them.
    ...(HOSTED_BY_OPENAI.test(modelId)
      ? { max_completion_tokens: maxOutputTokens, prompt_cache_key: request.sessionId }
      : { max_tokens: maxOutputTokens }),
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: [...(system ? [{ role: "system", content: system } as const] : []), ...messagesOf(request.messages)],
  };
}

function messagesOf(messages: Message[]): Api.ChatCompletionMessageParam[] {
  return messages.flatMap((message): Api.ChatCompletionMessageParam[] => {
    switch (message.role) {
      case "user":
        return [userMessage(message.content)];
      case "assistant":
        return [assistantMessage(message.parts)];
      default: {
        // A tool message holds text alone, so its images follow as the user's.
        const images = message.results.flatMap(labelledImages);
        return [...message.results.map(toolMessage), ...(images.length > 0 ? [userMessage(images)] : [])];
      }
    }
  });
}

function userMessage(content: Content[]): Api.ChatCompletionUserMessageParam {
  if (content.length === 1 && content[0]?.type === "text") return { role: "user", content: content[0].text };
  return { role: "user", content: content.map(contentPart) };
}

function contentPart(content: Content): Api.ChatCompletionContentPart {
  if (content.type === "text") return { type: "text", text: content.text };
  return { type: "image_url", image_url: { url: dataUrl(content) } };
}

function toolMessage({ callId, content }: CallResult): Api.ChatCompletionToolMessageParam {
  return { role: "tool", tool_call_id: callId, content: joinTexts(content) || "The result is the image that follows." };
}

function labelledImages({ callId, name, content }: CallResult): Content[] {
  const images = content.filter((part) => part.type === "image");
  return images.length > 0 ? [{ type: "text", text: `From the ${name} call ${callId}:` }, ...images] : [];
}

function assistantMessage(parts: ReplyPart[]): Api.ChatCompletionAssistantMessageParam {
  const texts: string[] = [];
  const calls: Api.ChatCompletionMessageToolCall[] = [];
  const opaque: Record<string, unknown> = {};
  const thoughts: Record<string, string> = {};
  for (const part of parts) {
    const { field, message, call }: ChatNative = part.native ?? {};
    Object.assign(opaque, message);
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "call") {
      calls.push({ id: part.id, type: "function", function: { name: part.name, arguments: part.input }, ...call });
    } else if (field) thoughts[field] = (thoughts[field] ?? "") + part.text;
  }
  const content = texts.join("\n\n") || null;
  return { role: "assistant", content, tool_calls: calls.length > 0 ? calls : undefined, ...opaque, ...thoughts };
}
