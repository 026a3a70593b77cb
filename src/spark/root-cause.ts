/** Finds, in the end of a failed job's log, the few lines that say why. */

const LONGEST_LINE = 400;
const MOST_MESSAGE_LINES = 5;
const PYTHON_FRAME = /^\s+File "(.*)", line \d+/;
const PYTHON_LIBRARY = /\/(pyspark|py4j|site-packages|lib\/python[\d.]+)\/|tiller_sql\.py$|^</;
const CHAINED = /^(The above exception was the direct cause|During handling of the above exception)/;
/** How Spark's report of an error may end: in a stack, a plan, or the place in a statement or a program. */
const OF_REPORT = /^(\t|[\s:]*[+:]- |'?[A-Z]\w+ \[|: |Caused by: |[\s-]*\^+$|\S+\.py:\d+$|\{"ts")/;
const GIVEN_UP = / ERROR \w+: (Application has been killed\. Reason: .*)/;
const JVM_LIBRARY = /^\s+at (\S+\/)?(org\.apache|java|javax|jdk|sun|scala|py4j|io\.netty|org\.sparkproject)\./;
const JVM_FAILURE = /^(Exception in thread |Error: )|User class threw exception/;
const OUT_OF_MEMORY = /OutOfMemoryError|\bMemoryError|OOMKilled|exceeding (physical )?memory limits/;
const MEMORY_ADVICE = "It ran out of memory. Collect less, or raise spark.driver.memory or spark.executor.memory.";

export const TRACEBACK = "Traceback (most recent call last):";
export const JVM_FRAME = /^\s+(at \S+\(.*\)|\.\.\. \d+ more)/;
export const LOGGED = /^(\d\d(\d\d)?[/-]\d\d[/-]\d\d[ T]\d\d:\d\d:\d\d\S* +(TRACE|DEBUG|INFO|WARN|ERROR) |\{"ts": ?")/;

/** Whether `rootCause` could have a use for it. */
export const isEvidence = (line: string): boolean =>
  !JVM_LIBRARY.test(line) && !/^(TRACE|DEBUG|INFO)$/.test(LOGGED.exec(line)?.[3] ?? "");

/** Spark passes on all that Python prints as `stdout`, and logs to `stderr`. */
export function rootCause(stdout: string[], stderr: string[]): string[] {
  const all = [...stdout, ...stderr];
  const printed = pythonCause(stdout);
  const cause = printed
    ? withLastWords(printed, stdout)
    : (jvmCause(all) ?? pythonCause(stderr) ?? lastWords(stdout, stderr));
  const memory = all.findLast((line) => OUT_OF_MEMORY.test(line));
  const ofMemory = memory ? [...(cause.some((line) => OUT_OF_MEMORY.test(line)) ? [] : [memory]), MEMORY_ADVICE] : [];
  // What fails after that, on a context that has stopped, does not say why it has.
  const givenUp = stderr.flatMap((line) => GIVEN_UP.exec(line)?.[1] ?? []);
  return [...(givenUp.length > 0 ? givenUp.slice(0, 1) : cause), ...ofMemory].map(shortened);
}

/** Where one error has led to another, the first and the last are given. */
function pythonCause(lines: string[]): string[] | undefined {
  const start = lines.findLastIndex((line, at) => line.endsWith(TRACEBACK) && !CHAINED.test(lines[at - 2] ?? ""));
  const link = lines.findIndex((line, at) => at > start && CHAINED.test(line));
  const last = lastTraceback(link < 0 ? lines : lines.slice(link));
  const first = link < 0 ? undefined : lastTraceback(lines.slice(0, link));
  return first && last ? [...first, "That led to:", ...last] : last;
}

/** It is the innermost: an executor's comes inside the driver's error. */
function lastTraceback(lines: string[]): string[] | undefined {
  const last = lines.findLastIndex((line) => PYTHON_FRAME.test(line));
  const start = lines.findIndex((line, index) => index > last && /^\S/.test(line));
  if (last < 0 || start < 0) return undefined;
  const own = lines.findLastIndex((line) => !PYTHON_LIBRARY.test(PYTHON_FRAME.exec(line)?.[1] ?? "<"));
  const [place = "", source = ""] = own < 0 ? [] : lines.slice(own, own + 2);
  const frame = [place.replace(/"\/.*\/(?=job\.py")/, '"'), /^ {4}/.test(source) ? source : ""].filter(Boolean);
  const rest = lines.slice(start);
  const [error = ""] = rest;
  const message = error.includes("Py4JJavaError")
    ? (innermost(rest) ?? messageAt(rest.slice(1)).map((line) => line.replace(/^: /, "")))
    : messageAt(rest);
  return [...frame, ...message];
}

/** A traceback looks the same whether it ended the job or was printed, so what the job said last is given too. */
function withLastWords(cause: string[], stdout: string[]): string[] {
  const ending = stdout.filter((line) => line.trim()).slice(-2);
  const isOwn = (line: string): boolean => !OF_REPORT.test(line) && !cause.includes(line);
  if (!ending.slice(-1).some(isOwn)) return cause;
  return [
    ...cause,
    "The output ends as follows. If that is no part of the error, the job had handled it:",
    ...ending.filter(isOwn),
  ];
}

function jvmCause(lines: string[]): string[] | undefined {
  const start = lines.findLastIndex((line) => JVM_FAILURE.test(line));
  if (start < 0) return undefined;
  const rest = lines.slice(start);
  return innermost(rest) ?? withOwnFrame(rest);
}

function innermost(lines: string[]): string[] | undefined {
  const start = lines.findLastIndex((line) => line.startsWith("Caused by: "));
  return start < 0 ? undefined : withOwnFrame(lines.slice(start));
}

function withOwnFrame(lines: string[]): string[] {
  const message = messageAt(lines);
  const next = lines[message.length] ?? "";
  return /^\s+at /.test(next) ? [...message, next] : message;
}

function messageAt(lines: string[]): string[] {
  const isOver = (line: string, index: number): boolean =>
    !line.trim() || JVM_FRAME.test(line) || LOGGED.test(line) || isOfWrapper(lines.slice(index, index + 3));
  const end = lines.findIndex((line, index) => index > 0 && isOver(line, index));
  return lines.slice(0, Math.min(MOST_MESSAGE_LINES, end < 0 ? Infinity : end));
}

/** Spark says where a call came from, which for a SQL job is Tiller's program and nothing to mend. */
const isOfWrapper = ([first, , place = ""]: string[]): boolean =>
  first === "== DataFrame ==" && place.includes("/tiller_sql.py:");

function lastWords(stdout: string[], stderr: string[]): string[] {
  const error = [...stdout, ...stderr].findLast((line) => LOGGED.exec(line)?.[3] === "ERROR");
  return [...(error ? [error] : stderr.filter(isPlain).slice(-2)), ...stdout.filter(isPlain).slice(-2)];
}

const isPlain = (line: string): boolean => line.trim() !== "" && !LOGGED.test(line) && !JVM_FRAME.test(line);

/** Spark wraps a message at its start, so the end matters as much. */
const shortened = (line: string): string =>
  line.length > LONGEST_LINE
    ? `${line.slice(0, LONGEST_LINE / 2)} … ${line.slice(-LONGEST_LINE / 2)}`.toWellFormed()
    : line;
