// An HTTP API that pages through one tenant's posts, on the table of docs/paging.md.
// The usual PGHOST, PGDATABASE and so on say where the database is.
//
//   node paging.ts 8080
//   curl 'localhost:8080/?tenant=7'
//   curl 'localhost:8080/?tenant=7&after=NEXT'
//   curl 'localhost:8080/?tenant=7&before=PREVIOUS'
import { createServer } from "node:http";
import { DatabaseError, Pool } from "pg";

const PAGE_SIZE = 50;
const INVALID_CURSOR = "22S01";
const DATA_EXCEPTION = "22";

interface Post {
  id: string;
  title: string | null;
  cursor: string;
}

interface Page {
  posts: Post[];
  previous: string | null;
  next: string | null;
}

const POSTS = `SELECT id, title, post_key_cursor(key) AS cursor FROM posts
  WHERE schottky_starts_with(key, post_key($1))`;
// One row more than a page tells whether there is another page.
const FORWARDS = {
  name: "forwards",
  text: `${POSTS} AND key > coalesce(post_key_from_cursor($2), '')
    ORDER BY key LIMIT ${PAGE_SIZE + 1}`,
};
const BACKWARDS = {
  name: "backwards",
  text: `${POSTS} AND key < coalesce(post_key_from_cursor($2), '\\xff')
    ORDER BY key DESC LIMIT ${PAGE_SIZE + 1}`,
};

const pool = new Pool();
pool.on("error", console.error);

async function readPage(tenant: string, cursor: string | null, backwards: boolean): Promise<Page> {
  const statement = backwards ? BACKWARDS : FORWARDS;
  const { rows } = await pool.query<Post>({ ...statement, values: [tenant, cursor] });
  const posts = rows.slice(0, PAGE_SIZE);
  const behind = cursor === null ? null : (posts.at(0)?.cursor ?? null);
  const ahead = rows.length > PAGE_SIZE ? (posts.at(-1)?.cursor ?? null) : null;
  return backwards
    ? { posts: posts.toReversed(), previous: ahead, next: behind }
    : { posts, previous: behind, next: ahead };
}

async function answer(target: string): Promise<[status: number, body: object]> {
  const query = URL.parse(target, "http://localhost")?.searchParams;
  const tenant = query?.get("tenant");
  if (!query || !tenant) return [400, { error: "give a tenant" }];
  const backwards = query.has("before");
  const cursor = query.get(backwards ? "before" : "after") || null;
  try {
    return [200, await readPage(tenant, cursor, backwards)];
  } catch (error) {
    if (error instanceof DatabaseError && error.code?.startsWith(DATA_EXCEPTION)) {
      return error.code === INVALID_CURSOR
        ? [410, { error: "start again from the first page" }]
        : [400, { error: error.message }];
    }
    console.error(error);
    return [500, { error: "internal error" }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request.url ?? "/");
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  const address = server.address();
  if (typeof address === "object") console.log(`http://127.0.0.1:${address?.port}`);
});
