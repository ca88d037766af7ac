# shellcheck shell=bash
# LMDB beside its owner and other users.

wide() { run --source numbers --order-by id --value "repeat('$1', $2)" --replace; }
data_size() { stat -c %s "$PLACE/data.mdb"; }

# A writable map would make the file as long as the map.
owners_map_size() {
  mkdir "$PLACE"
  printf '%s\n' VERSION=3 format=print type=btree mapsize=$((1 << 30)) HEADER=END ' a' ' b' DATA=END |
    mdb_load -s mine "$PLACE"
  wide x 12000
  (($(data_size) < 50000000))
  [[ $(mdb_dump -p -s mine "$PLACE") == *$'mapsize=1073741824\n'*$' a\n b\n'* ]]
  rm -r "$PLACE"
}
check_each lmdb -- "a large export does not write through the owner's map" owners_map_size

growth() {
  local first letter
  wide a 1000
  first=$(data_size)
  for letter in {b..i}; do wide "$letter" 1000; done
  (($(data_size) > 2 * first && 10 * $(data_size) < 31 * first))
}
check_each lmdb -- 'repeated replaces grow the file to three times the export' growth

another_user() {
  local scan=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups
    schottky-export --to "$TARGET" --scan)
  numbers 'id < 9'
  if ((EUID == 0)); then
    chmod 755 "$WORK" "${PLACE%/*}"
  else
    scan=(run --scan)
  fi
  chmod 444 "$PLACE/lock.mdb"
  fails_with 'events/lock.mdb": Permission denied.*write access' "${scan[@]}"
  chmod 666 "$PLACE/lock.mdb"
  same 8 "$("${scan[@]}" | wc -l)"
  chmod 0 "$PLACE/data.mdb"
  fails_with 'events/data.mdb": Permission denied.*grant access' "${scan[@]}"
}
check_each lmdb -- 'a user who may not read is told the file and the remedy' another_user
