# shellcheck shell=bash
# examples/node/paging.ts, on the table that plans.sh has filled.
source test/library/languages.sh

# walk URL PARAMETER LINK: prints a line of IDs for each page, following one of the two links.
# shellcheck disable=SC2016  # the template is JavaScript's
walk() {
  node --input-type=module -e 'const [url, parameter, link] = process.argv.slice(1);
    for (let cursor = ""; cursor !== null; ) {
      const page = await (await fetch(`${url}&${parameter}=${cursor}`)).json();
      console.log(page.posts.map((post) => post.id).join(" "));
      cursor = page[link];
    }' "$@"
}

status_of() { node -e 'fetch(process.argv[1]).then((answer) => console.log(answer.status))' "$1"; }

api_pages() {
  local url native
  export PGDATABASE=paging
  need_node
  sql -c 'DELETE FROM posts WHERE tenant = 3 AND id > 4321'
  exec 3< <(exec node "$NODE_EXAMPLES/paging.ts" 0)
  server=$!
  trap 'kill $server' EXIT
  read -r -u 3 url

  native=$(sql -c 'SELECT id FROM posts WHERE tenant = 3 ORDER BY score DESC NULLS LAST, id' | xargs)
  same "$native" "$(walk "$url/?tenant=3" after next | xargs)"
  same "$native" "$(walk "$url/?tenant=3" before previous | tac | xargs)"
  same 410 "$(status_of "$url/?tenant=3&after=$(sql -c "SELECT title_key_cursor(title_key(3, 'a', 1))")")"
  same 400 "$(status_of "$url/?tenant=three")"
}

if command -v micromamba >/dev/null; then
  check "the example API pages both ways, and refuses a foreign cursor" api_pages
else
  skip "the example API" "it needs micromamba"
fi
