/** The languages that code is highlighted in. A grammar is evaluated only when it is first asked for. */
import type { LanguageFn } from "highlight.js";

interface Language {
  /** Other names that it goes by after a fence, and its files' extensions or whole names, in lower case. */
  aliases?: string;
  /** Languages that can appear inside it. */
  embeds?: string[];
  load(): LanguageFn;
}

export const LANGUAGES: Record<string, Language> = {
  bash: { aliases: "sh zsh shell bashrc zshrc", load: () => require("highlight.js/lib/languages/bash") },
  c: { aliases: "h", load: () => require("highlight.js/lib/languages/c") },
  cpp: { aliases: "c++ cc cxx hpp hh", load: () => require("highlight.js/lib/languages/cpp") },
  csharp: { aliases: "cs c#", load: () => require("highlight.js/lib/languages/csharp") },
  css: { load: () => require("highlight.js/lib/languages/css") },
  dart: { load: () => require("highlight.js/lib/languages/dart") },
  diff: { aliases: "patch", load: () => require("highlight.js/lib/languages/diff") },
  dockerfile: {
    aliases: "docker containerfile",
    embeds: ["bash"],
    load: () => require("highlight.js/lib/languages/dockerfile"),
  },
  elixir: { aliases: "ex exs", load: () => require("highlight.js/lib/languages/elixir") },
  go: { aliases: "golang", load: () => require("highlight.js/lib/languages/go") },
  graphql: { aliases: "gql", load: () => require("highlight.js/lib/languages/graphql") },
  groovy: { aliases: "gradle jenkinsfile", load: () => require("highlight.js/lib/languages/groovy") },
  haskell: { aliases: "hs", load: () => require("highlight.js/lib/languages/haskell") },
  ini: { aliases: "toml cfg", load: () => require("highlight.js/lib/languages/ini") },
  java: { load: () => require("highlight.js/lib/languages/java") },
  javascript: {
    aliases: "js jsx mjs cjs",
    embeds: ["xml"],
    load: () => require("highlight.js/lib/languages/javascript"),
  },
  json: { aliases: "jsonc jsonl json5", load: () => require("highlight.js/lib/languages/json") },
  kotlin: { aliases: "kt kts", load: () => require("highlight.js/lib/languages/kotlin") },
  lua: { load: () => require("highlight.js/lib/languages/lua") },
  makefile: { aliases: "make mk", load: () => require("highlight.js/lib/languages/makefile") },
  markdown: { aliases: "md", load: () => require("highlight.js/lib/languages/markdown") },
  nix: { load: () => require("highlight.js/lib/languages/nix") },
  objectivec: { aliases: "objc m mm", load: () => require("highlight.js/lib/languages/objectivec") },
  perl: { aliases: "pl pm", load: () => require("highlight.js/lib/languages/perl") },
  php: { load: () => require("highlight.js/lib/languages/php") },
  powershell: { aliases: "ps1 pwsh", load: () => require("highlight.js/lib/languages/powershell") },
  protobuf: { aliases: "proto", load: () => require("highlight.js/lib/languages/protobuf") },
  python: { aliases: "py pyi python3", load: () => require("highlight.js/lib/languages/python") },
  r: { load: () => require("highlight.js/lib/languages/r") },
  ruby: { aliases: "rb gemfile rakefile", load: () => require("highlight.js/lib/languages/ruby") },
  rust: { aliases: "rs", load: () => require("highlight.js/lib/languages/rust") },
  scala: { aliases: "sbt", load: () => require("highlight.js/lib/languages/scala") },
  scss: { load: () => require("highlight.js/lib/languages/scss") },
  sql: { aliases: "psql mysql sqlite", load: () => require("highlight.js/lib/languages/sql") },
  swift: { load: () => require("highlight.js/lib/languages/swift") },
  typescript: {
    aliases: "ts tsx mts cts",
    embeds: ["xml"],
    load: () => require("highlight.js/lib/languages/typescript"),
  },
  xml: {
    aliases: "html htm svg vue svelte",
    embeds: ["css", "javascript"],
    load: () => require("highlight.js/lib/languages/xml"),
  },
  yaml: { aliases: "yml", load: () => require("highlight.js/lib/languages/yaml") },
};

export function findLanguage(nameOrAlias: string): string | undefined {
  const wanted = nameOrAlias.toLowerCase();
  if (Object.hasOwn(LANGUAGES, wanted)) return wanted;
  return Object.keys(LANGUAGES).find((name) => LANGUAGES[name]?.aliases?.split(" ").includes(wanted));
}
