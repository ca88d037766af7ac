#!/usr/bin/env bash
# Usage: test/release/install.sh archive|clone [SUITE...]
# Builds what is committed outside the checkout, as a user would, for the server of PG_CONFIG.
# The suites run on that build. It compiles everything again, so .ci/run runs it and
# `make test` does not.
source test/lib.sh
need_postgres

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [[ $1 == archive ]]; then
  unzip -q "$(scripts/dist "$work")" -d "$work"
  mv "$work"/schottky-*/ "$work/schottky"
else
  git clone -q "file://$ROOT" "$work/schottky"
fi

quietly make -C "$work/schottky" -j "$JOBS" WERROR=-Werror
quietly make -C "$work/schottky" install DESTDIR="$work/root"
[[ -f $work/root$("$PG_CONFIG" --includedir-server)/extension/schottky/kernel/schottky.h ]]

# shellcheck disable=SC2016  # the backquotes are Markdown's
sed -n '/^```sql$/,/^```$/{/^```/!p; /^```$/q}' README.md |
  EXTENSION_DIR=$work/schottky scripts/with-server psql -q -v ON_ERROR_STOP=1
(($# == 1)) || EXTENSION_DIR=$work/schottky scripts/test "${@:2}"

quietly make -C "$work/schottky" uninstall DESTDIR="$work/root"
same '' "$(find "$work/root" -type f)"
echo "The $1 builds, installs, runs and uninstalls on $("$PG_CONFIG" --version)."
