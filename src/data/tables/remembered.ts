/** What was learnt of a file holds until the file changes. */
import { statSync } from "node:fs";

const MOST_REMEMBERED = 1000;

interface Question {
  path: string;
}

export function keyOf(question: Question): string {
  const { ino, size, ctimeMs } = statSync(question.path);
  return JSON.stringify([question, ino, size, ctimeMs]);
}

/** The answer must depend on the first argument alone. A failure is not remembered. */
export function remembered<Asked extends Question, Rest extends unknown[], Answer>(
  find: (question: Asked, ...rest: Rest) => Promise<Answer>,
): typeof find & { knows(question: Asked): boolean } {
  const answers = new Map<string, Answer>();
  const recall: typeof find = async (question, ...rest) => {
    const key = keyOf(question);
    if (answers.has(key)) return answers.get(key) as Answer;
    const answer = await find(question, ...rest);
    if (answers.size >= MOST_REMEMBERED) answers.clear();
    answers.set(key, answer);
    return answer;
  };
  return Object.assign(recall, { knows: (question: Asked) => answers.has(keyOf(question)) });
}
