# shellcheck shell=bash
# Descriptors: those that release 1.0.0 stored, and the one that the manual shows.

released=test/library/released
manifest_of() { head -n 1 "$released/$1.export" | cut -f 2; }

# calls_give EXPORT OPERATION FROM TO: the operation turns one column of the export into the other.
calls_give() {
  same "$(sed 1d "$released/$1.export" | cut -f "$4")" "$({
    echo "0 open x$(manifest_of "$1" | od -An -v -tx1 | tr -d ' \n')"
    sed 1d "$released/$1.export" | cut -f "$3" | sed "s/^/1 $2 x/"
  } | "$PROGRAMS/library_calls" | sed -E '1d; s/^1,0,\\x(.*),.*/\1/')"
}

# The fingerprint is among the members that must have stayed.
only_gained_members() {
  sql -f "$released/rows.sql"
  same t "$(sql -v manifest="$(manifest_of plain)" <<<"
    SELECT schottky_describe('plain', 'a, b DESC, c, d, e, f, g, h, i, j')
           @> (:'manifest'::jsonb -> 'descriptor') - 'versions'")"
}

# The library looks at the names of a few types.
ignores_how_types_are_named() {
  local row="SELECT ARRAY['5 6'::int2vector] AS v, cidr '10.0.0.1' AS c" setting lines
  sql -c 'CREATE SCHEMA shadow' -c 'CREATE TYPE shadow.int2vector AS ()'
  for setting in 'quote_all_identifiers = on' 'search_path = shadow, pg_catalog, public'; do
    lines=$(sql -c "CREATE TEMP VIEW source AS $row" -c "SET $setting" -F ' x' -c "
      SELECT '0 open', encode(convert_to(schottky_describe('source', 'v, c')::text, 'UTF8'), 'hex')
      UNION ALL SELECT '1 encode', encode(convert_to(to_jsonb(source)::text, 'UTF8'), 'hex') FROM source")
    same "1,0,$(sql -c "SELECT schottky_key(v, c) FROM ($row) AS source"),\\x" \
      "$("$PROGRAMS/library_calls" <<<"$lines" | sed 1d)"
  done
}

is_as_documented() {
  same "$(sql -v json="$(block json docs/descriptor.md)" <<<"SELECT :'json'::jsonb")" \
    "$(block sql docs/descriptor.md | sql -f -)"
}

check "an export of 1.0.0 decodes" calls_give plain decode 1 2
check "its manifest builds its keys" calls_give plain encode 2 1
check "collated text of 1.0.0 decodes" calls_give collated decode 1 2
check "descriptors have only gained members since 1.0.0" only_gained_members
check "types are known however the server names them" ignores_how_types_are_named
check "the descriptor in docs/descriptor.md" is_as_documented
