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

is_as_documented() {
  same "$(sql -v json="$(block json docs/descriptor.md)" <<<"SELECT :'json'::jsonb")" \
    "$(block sql docs/descriptor.md | sql -f -)"
}

check "an export of 1.0.0 decodes" calls_give plain decode 1 2
check "its manifest builds its keys" calls_give plain encode 2 1
check "collated text of 1.0.0 decodes" calls_give collated decode 1 2
check "descriptors have only gained members since 1.0.0" only_gained_members
check "the descriptor in docs/descriptor.md" is_as_documented
