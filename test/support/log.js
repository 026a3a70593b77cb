import { Database } from "bun:sqlite";

export function withDatabase(world, use) {
  const database = new Database(world.database);
  database.run("PRAGMA busy_timeout = 5000");
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export const query = (world, sql) => withDatabase(world, (database) => database.query(sql).all());

/** Every stored event, of every session, in the order stored. */
export const storedEvents = (world) =>
  query(world, "SELECT seq, parent, body FROM events ORDER BY rowid").map(({ body, ...row }) => ({
    ...row,
    ...JSON.parse(body),
  }));
