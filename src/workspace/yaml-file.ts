/** YAML that users write. Any mistake stops Tiller, with the file and line: half a config is never used. */
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { core, ZodType } from "zod";
import { SetupError } from "./user-files.ts";

export function parseYaml<T>(path: string, text: string, schema: ZodType<T>): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, stringKeys: true });
  const at = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;

  const [mistake] = [...document.errors, ...document.warnings];
  if (mistake) throw new SetupError(`${at(Math.min(mistake.pos[0], text.trimEnd().length))}: ${mistake.message}`);
  // Compiling the schema would take longer than checking one file with it.
  const checked = schema.safeParse(contentOf(path, document), { jitless: true });
  if (checked.success) return checked.data;

  const problems = checked.error.issues.flatMap(describeIssue);
  throw new SetupError(problems.map(({ keys, problem }) => `${at(offsetOf(document, keys))}: ${problem}`).join("\n"));
}

function contentOf(path: string, document: Document): unknown {
  try {
    return withoutNulls(document.toJS()) ?? {};
  } catch (error) {
    throw new SetupError(`${path}: ${(error as Error).message}`);
  }
}

/** A key with nothing after it, as when its content is commented out, is left to its default. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== "object" || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutNulls(each)]));
}

function describeIssue(issue: core.$ZodIssue): { keys: PropertyKey[]; problem: string }[] {
  if (issue.code !== "unrecognized_keys") {
    return [{ keys: issue.path, problem: `${issue.path.join(".") || "the file"}: ${issue.message}` }];
  }
  return issue.keys.map((key) => {
    const keys = [...issue.path, key];
    return { keys, problem: `${keys.join(".")} is not a setting` };
  });
}

/** Where the deepest of the keys that exists is written. */
function offsetOf(document: Document, keys: PropertyKey[]): number {
  for (let depth = keys.length; depth > 0; depth--) {
    const parent = document.getIn(keys.slice(0, depth - 1), true);
    const item = isSeq(parent) ? parent.items[Number(keys[depth - 1])] : undefined;
    if (isNode(item) && item.range) return item.range[0];
    const written = isMap(parent) ? parent.items.map((pair) => pair.key).filter(isScalar) : [];
    const key = written.find((each) => each.value === keys[depth - 1]);
    if (key?.range) return key.range[0];
  }
  return 0;
}
