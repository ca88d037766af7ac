// Prints ten entries of a game's leaderboard from a Valkey export, as a line of JSON each.
// For the next page, pass the last line.
//
//   schottky-export --source scores --order-by 'game, score DESC, player' \
//     --to valkey://localhost/leaderboard
//   node leaderboard.ts redis://localhost chess [LAST_LINE]
import { Valkey } from "iovalkey";
import { Codec, parseFields } from "./schottky.ts";

const PAGE_SIZE = 10;

function bound(bracket: "[" | "(", key: Buffer): Buffer {
  return Buffer.concat([Buffer.from(bracket), key]);
}

async function printPage(store: Valkey, game: string, lastLine?: string): Promise<void> {
  const manifest = await store.hget("{leaderboard}:schottky", "manifest:");
  if (manifest === null) throw new Error("the store has no export named leaderboard");
  using codec = new Codec(manifest);

  const { start, stop } = codec.prefixBounds([game]);
  const from = lastLine ? bound("(", codec.encode(parseFields(lastLine))) : bound("[", start);
  const to = bound("(", stop);
  const keys = await store.zrangebylexBuffer("leaderboard", from, to, "LIMIT", 0, PAGE_SIZE);
  for (const key of keys) console.log(JSON.stringify(codec.decode(key)));
}

const [url, game, lastLine] = process.argv.slice(2);
if (url === undefined || game === undefined) {
  console.error("Usage: node leaderboard.ts URL GAME [LAST_LINE]");
  process.exit(2);
}
const store = new Valkey(url, { retryStrategy: () => null });
await printPage(store, game, lastLine).finally(() => store.disconnect());
