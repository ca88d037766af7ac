# shellcheck shell=bash
# Databases that hold the edge values and the generators of random types and values.

# Prints the rows of both data files with their text in hex, since other encodings cannot read them.
export_samples() {
  sql -d postgres -c BEGIN -f test/data/edge_values.sql -f test/differential/characters.sql -c "
    COPY (SELECT true, type_name, convert_to(literal, 'UTF8') FROM edge_values UNION ALL
          SELECT false, alphabet, convert_to(piece, 'UTF8') FROM pieces) TO STDOUT" -c ROLLBACK
}

# sample_database NAME [CREATE DATABASE OPTIONS]: makes it the current database.
sample_database() {
  new_database "$@"
  # Sorting by key must not stand in for the native comparison.
  sql -c "ALTER DATABASE $1 SET schottky.enable_sort = off" \
    -c "ALTER DATABASE $1 SET client_min_messages = warning" -c "ALTER DATABASE $1 SET jit = off"
  export_samples | sql -c 'CREATE TEMP TABLE exported(is_edge bool, name text, utf8 bytea)' \
    -c 'COPY exported FROM STDIN' -f test/differential/import.sql \
    -f test/differential/scalars.sql -f test/differential/nested.sql
}

# seeded SEED STATEMENT: runs it with random() seeded by a whole number.
seeded() { sql -c "DO 'BEGIN PERFORM setseed($1 / 2147483647.0); END'" -c "$2"; }
