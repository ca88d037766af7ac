# shellcheck shell=bash
# The commands of docs/export.md print what the page shows.

export_page() {
  local page=$PWD/docs/export.md
  new_database export_page
  blocks sql "$page" | sql -f -
  cd "$(mktemp -d "$WORK/page.XXXXXX")" || return
  commands_in "$page" | PGTZ=UTC bash &>output
  is_shown_in "$page" output
}
check 'the commands in docs/export.md' export_page
