/** What a statement names, by DuckDB's own parser. Only one SELECT passes, and only with paths that are written out. */
import { basename } from "node:path";
import type { Database } from "./database.ts";

const PLAIN_READERS = /^(read_(csv|json|ndjson)(_auto)?|read_parquet|parquet_scan)$/;
const READERS = /^(read_(csv|json|ndjson)(_objects)?(_auto)?|read_(parquet|text|blob)|sniff_csv|parquet_\w+)$/;
const GENERATORS = ["range", "generate_series", "unnest", "repeat", "json_each", "json_tree"];
const STRING = "'(?:[^']|'')*'";
const TABLE_NAME = new RegExp(`^(?:${STRING}|(?:"(?:[^"]|"")*"|[\\p{L}\\p{N}_.])+)`, "u");
const PLAIN_CALL = new RegExp(`^\\w+\\s*\\(\\s*${STRING}\\s*\\)`);

/** As much of the parser's tree as matters here. */
interface Node {
  type?: string;
  alias?: string;
  ref_type?: string;
  query_location?: number;
  query_location_length?: number;
  qualified_name?: { path?: string[] };
  column_names?: string[];
  column_name_alias?: string[];
  using_columns?: string[];
  group_expressions?: Node[];
  aggregate_handling?: string;
  cte_map?: { map?: { key: string }[] };
  function?: Node;
  function_name?: string;
  arguments?: { expression: Node }[];
  literal?: { kind: string; text?: string };
}

export interface Mention {
  names: string[];
  /** Tiller works out how to read a table. The paths of a call are read as its options say. */
  role: "table" | "paths" | "path";
  /** In bytes. The parser gives none after SUMMARIZE. */
  place?: { start: number; end: number };
  /** What DuckDB would call a table that the query gives no alias. */
  alias?: string;
}

export interface Statement {
  mentions: Mention[];
  /** In lower case. */
  namedColumns: Set<string>;
  /** It may use columns that it does not name. */
  hasStar: boolean;
  /** Its rows are groups, so the engine has to hold them all in any case. */
  isGrouped: boolean;
}

function nodesIn(value: unknown): Node[] {
  if (typeof value !== "object" || value === null) return [];
  return [value, ...Object.values(value).flatMap(nodesIn)];
}

export async function parseStatement(sql: string, database: Database): Promise<Statement> {
  const tree = JSON.parse(await database.parse(sql));
  if (tree.error_type === "parser") throw new Error(`Parser Error: ${tree.error_message}`);
  if (tree.statements?.length !== 1) {
    const pivot = /\bpivot\b/i.test(sql) ? " A PIVOT must list its values: ON year IN (2025, 2026)." : "";
    throw new Error(`A query is one SELECT. Use WITH for steps, and save_as to write a file.${pivot}`);
  }
  const top: Node = tree.statements[0].node;
  const nodes = nodesIn(tree);
  const steps = nodes.flatMap((node) => node.cte_map?.map ?? []).map(({ key }) => key.toLowerCase());
  const bytes = Buffer.from(sql);
  const names = nodes.flatMap((node) => [...(node.column_names ?? []), ...(node.using_columns ?? [])]);
  // A table's name alone stands for its whole row.
  const tables = nodes.flatMap(({ alias, qualified_name, type }) =>
    type === "BASE_TABLE" ? (alias || stemOf(qualified_name?.path?.join(".") ?? "")).toLowerCase() : [],
  );
  return {
    mentions: nodes.flatMap((node) => {
      if (node.type === "TABLE_FUNCTION") return callMention(node, bytes);
      const name = node.type === "BASE_TABLE" ? node.qualified_name?.path?.join(".") : undefined;
      return name && !steps.includes(name.toLowerCase())
        ? tableMention(name, node, placeOf(node, bytes, TABLE_NAME))
        : [];
    }),
    namedColumns: new Set(names.map((name) => name.toLowerCase())),
    hasStar:
      nodes.some(usesUnnamed) ||
      nodes.some(({ column_names: path }) => path && tables.includes(path.join(".").toLowerCase())),
    isGrouped: Boolean(top.group_expressions) || top.aggregate_handling === "FORCE_AGGREGATES",
  };
}

const usesUnnamed = ({ type = "", ref_type, column_name_alias }: Node): boolean =>
  /STAR|POSITIONAL|PIVOT/.test(type) || ref_type === "NATURAL" || Boolean(column_name_alias);

const stemOf = (name: string): string => basename(name).split(".")[0] ?? "";

function placeOf({ query_location: start = Infinity }: Node, sql: Buffer, form: RegExp): Mention["place"] {
  const rest = sql.subarray(start).toString();
  const text = form.exec(rest)?.[0];
  // In `from s: 'sales.csv'`, the parser points at the alias.
  return text && !/^\s*:/.test(rest.slice(text.length)) ? { start, end: start + Buffer.byteLength(text) } : undefined;
}

function tableMention(name: string, node: Node, place: Mention["place"]): Mention {
  return { names: [name], role: "table", place, alias: node.alias ? undefined : stemOf(name) };
}

function callMention(node: Node, sql: Buffer): Mention | [] {
  const name = node.function?.function_name?.toLowerCase() ?? "";
  if (GENERATORS.includes(name)) return [];
  if (/xlsx|excel/.test(name)) throw new Error("Name a workbook plainly: from 'book.xlsx', or 'book.xlsx#Sheet'.");
  if (!READERS.test(name)) throw new Error(`The table function ${name} is not available in a query.`);
  const first = node.function?.arguments?.[0]?.expression ?? {};
  const items = first.function_name === "list_value" ? first.arguments?.map(({ expression }) => expression) : [first];
  const names = (items ?? [{}]).map((item: Node) => {
    if (item.literal?.kind === "STRING" && item.literal.text) return item.literal.text;
    throw new Error(`Write out the path for ${name}, in single quotes. A computed path cannot be checked.`);
  });
  const whole = PLAIN_READERS.test(name) && placeOf(node, sql, PLAIN_CALL);
  if (whole && /\.(csv|tsv|json|jsonl|ndjson|parquet)(\.gz)?(#|$)/i.test(names[0] ?? ""))
    return tableMention(names[0] as string, node, whole);
  const { query_location: start = 0, query_location_length: length = 0 } = first;
  return { names, role: name === "sniff_csv" ? "path" : "paths", place: { start, end: start + length } };
}

export function rewrite(sql: string, mentions: Mention[], textFor: (mention: Mention) => string): string {
  const bytes = Buffer.from(sql);
  const placed = mentions.flatMap((mention) => (mention.place ? { ...mention.place, mention } : []));
  let [text, at] = ["", 0];
  for (const { start, end, mention } of placed.sort((a, b) => a.start - b.start)) {
    if (start >= at) text += `${bytes.subarray(at, start)} ${textFor(mention)} `;
    at = end;
  }
  return text + bytes.subarray(at);
}
