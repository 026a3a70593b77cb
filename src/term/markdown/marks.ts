/** Guesses which inline marks are still open in text that has more to come. A wrong guess loses no text. */

const MARK = /\\.|`+|\*+|~~|\]\(|[[\])]/g;

/** The marks that would close what is open, innermost first. */
export function missingMarks(text: string): string {
  let missing = "";
  let codeMark = "";
  for (const { 0: found, index } of text.matchAll(MARK)) {
    // A backslash escapes nothing in a code span.
    const mark = codeMark && found === "\\`" ? "`" : found;
    if (codeMark) codeMark = mark === codeMark ? "" : codeMark;
    else if (mark.startsWith("`")) codeMark = mark;
    else missing = afterMark(missing, mark, text[index - 1] ?? " ", text[index + mark.length] ?? " ");
  }
  return codeMark + missing;
}

function afterMark(missing: string, mark: string, before: string, after: string): string {
  if (mark === "[") return `]${missing}`;
  if (mark === "](") return missing.startsWith("]") ? `)${missing.slice(1)}` : missing;
  const canClose = /\S/.test(before) || mark === "]" || mark === ")";
  if (canClose && missing.startsWith(mark)) return missing.slice(mark.length);
  // A star in `a*b` or `*.ts` seldom starts emphasis.
  const opens = mark === "*" ? !/\w/.test(before) && /[^\s./,)]/.test(after) : /^[*~]/.test(mark) && /\S/.test(after);
  return opens ? mark + missing : missing;
}

/** The text as it will probably end up, so that a preview shows styles and not half-typed marks. */
export function closeMarks(text: string): string {
  let end = text.length;
  while (end > 0 && "*~` \n".includes(text.charAt(end - 1))) end--;
  const typed = text.slice(0, end);
  return typed + missingMarks(typed);
}
