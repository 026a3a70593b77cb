/** The questions that a server answers. Each is asked once the server's view is true. */
import type {
  DocumentSymbol,
  Hover,
  Location,
  LocationLink,
  SymbolInformation,
  TextDocumentPositionParams,
} from "vscode-languageserver-protocol";
import { realPath } from "../../core/paths.ts";
import { ToolError } from "../../core/tool.ts";
import { linesOf, textAt } from "./disk.ts";
import { pathOf, uriOf } from "./handshake.ts";
import { type Entry, entryOf } from "./listing.ts";
import type { LanguageServer } from "./server.ts";
import { openUses } from "./uses.ts";

/** In the order of the protocol's numbers. */
const KINDS = `file module namespace package class method property field constructor enum interface function variable
constant string number boolean array object key null member struct event operator type`.split(/\s/);
/** What these hold are their own local names. */
const BODIES = new Set(["method", "constructor", "function"]);
const WARNING = 2;

const kindOf = ({ kind }: { kind: number }): string => KINDS[kind - 1] ?? "symbol";

export async function locations(
  { connection }: LanguageServer,
  operation: "definition" | "references",
  at: TextDocumentPositionParams,
): Promise<Entry[]> {
  const params = operation === "references" ? { ...at, context: { includeDeclaration: true } } : at;
  const answer = await connection.request<Location | (Location | LocationLink)[] | null>(
    `textDocument/${operation}`,
    params,
  );
  const files = new Map<string, Promise<string[]>>();
  const linesAt = async (path: string): Promise<string[]> => linesOf((await textAt(realPath(path))) ?? "");
  const entries = [answer ?? []].flat().map((place): Entry => {
    const [uri, { start }] = "uri" in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange];
    const [path, line] = [pathOf(uri), start.line];
    return { path, line, text: async () => (await files.getOrInsertComputed(path, linesAt))[line]?.trim() ?? "" };
  });
  const oneToALine = new Map(entries.map((entry) => [`${entry.line} ${entry.path}`, entry]));
  return [...oneToALine.values()].sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

export async function hover({ connection }: LanguageServer, at: TextDocumentPositionParams): Promise<string> {
  const answer = await connection.request<Hover | null>("textDocument/hover", at);
  const parts = [answer?.contents ?? []].flat().map((part) => (typeof part === "string" ? part : part.value));
  return parts.join("\n\n").trim();
}

export async function fileSymbols({ connection }: LanguageServer, path: string): Promise<Entry[]> {
  const symbols = await connection.request<(DocumentSymbol | SymbolInformation)[] | null>(
    "textDocument/documentSymbol",
    {
      textDocument: { uri: uriOf(path) },
    },
  );
  const flattened = (symbol: DocumentSymbol, owner = ""): Entry[] => [
    { path, line: symbol.selectionRange.start.line, text: () => `${kindOf(symbol)} ${owner}${symbol.name}` },
    ...(BODIES.has(kindOf(symbol)) ? [] : (symbol.children ?? [])).flatMap((child) =>
      flattened(child, `${owner}${symbol.name}.`),
    ),
  ];
  const entries = (symbols ?? []).flatMap((symbol) =>
    "location" in symbol ? entryOfSymbol(symbol) : flattened(symbol),
  );
  return entries.sort((a, b) => a.line - b.line);
}

export async function workspaceSymbols(server: LanguageServer, query: string): Promise<Entry[]> {
  // TypeScript's servers know only the projects of open files.
  const sample = server.open.size > 0 ? undefined : server.files.sample;
  await openUses(server, query.trim().split(/\s/).at(-1) ?? "", sample ? [sample] : []);
  // While Pyright loads, it finds no symbols and does not say why. It does make a question about a file wait.
  const [opened] = server.open.keys();
  if (opened) await fileSymbols(server, opened).catch(() => {});
  const symbols = (await server.connection.request<SymbolInformation[] | null>("workspace/symbol", { query })) ?? [];
  return symbols.sort((a, b) => Number(b.name === query) - Number(a.name === query)).map(entryOfSymbol);
}

function entryOfSymbol(symbol: SymbolInformation): Entry {
  const { name, containerName, location } = symbol;
  const text = `${kindOf(symbol)} ${name}${containerName ? `, in ${containerName}` : ""}`;
  return { path: pathOf(location.uri), line: location.range.start.line, text: () => text };
}

export async function problems({ diagnostics }: LanguageServer, path: string): Promise<Entry[]> {
  const found = (await diagnostics.of([path], [path])).get(path);
  if (!found) throw new ToolError("The language server has said nothing of this file. Use the project's own checks.");
  return found
    .filter(({ severity = 1 }) => severity <= WARNING)
    .sort((a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line)
    .map((diagnostic) => entryOf({ path, diagnostic }));
}
