/** DuckDB makes a double of every JSON number with a fraction. Those with more digits are read again from the text. */
import type { Database } from "../engine/database.ts";
import { DOUBLE_DIGITS, identifier, listOf, literal, MONEY_PLACES } from "../sql.ts";

const LONG_NUMBER = `-?[\\d.]{${DOUBLE_DIGITS.kept + 1},}(?:[eE][-+]?\\d+)?`;
const LONG_MEMBER = `([{,]\\s*"(?:[^"\\\\]|\\\\.)*"\\s*:\\s*)(${LONG_NUMBER})`;

/** Makes text of those of `doubles` that have lost digits. `table` holds the records of `paths`, in their order. */
export async function restoreDigits(
  table: string,
  doubles: string[],
  paths: string,
  database: Database,
): Promise<void> {
  if (doubles.length === 0) return;
  const pointers = doubles.map((name) => `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`);
  const written = (filter: string): string => `
    select json_extract_string(regexp_replace(json, ${literal(LONG_MEMBER)}, '\\1"\\2"', 'g'), ${listOf(pointers)}) texts
    from read_json_objects(${paths}, hive_partitioning = false) where ${filter}`;
  const tests = doubles.map((_, at) => `bool_or(${isTooLong(`texts[${at + 1}]`)})`);
  const [hasLost = []] = await database.rows<boolean[]>(
    `select ${tests} from (${written(`regexp_matches(json, ${literal(LONG_NUMBER)})`)})`,
  );
  const restored = doubles.flatMap((name, at) =>
    hasLost[at] ? `written.texts[${at + 1}] as ${identifier(name)}` : [],
  );
  if (restored.length === 0) return;
  await database.run(`
    create or replace table ${table} as
    select records.* replace (${restored}) from ${table} records positional join (${written("true")}) written`);
}

function isTooLong(number: string): string {
  const [whole, fraction] = [`ltrim(split_part(${number}, '.', 1), '-')`, `rtrim(split_part(${number}, '.', 2), '0')`];
  const limit = `if(strlen(${fraction}) <= ${MONEY_PLACES}, ${DOUBLE_DIGITS.kept}, ${DOUBLE_DIGITS.written})`;
  return `${number} not ilike '%e%' and strlen(ltrim(${whole} || ${fraction}, '0')) > ${limit}`;
}
