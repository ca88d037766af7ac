# shellcheck shell=bash
# schottky-export --follow against a server of its own, and real RocksDB, LMDB and Valkey.
# shellcheck source=test/follow/lib.sh
source test/follow/lib.sh
# shellcheck source=test/follow/helpers.sh
source test/follow/helpers.sh

if ! command -v valkey-server >/dev/null; then
  skip follow 'no valkey-server: install micromamba'
  exit
fi
install_exporter
program native_store
# shellcheck disable=SC2119
start_publisher
VALKEY_PORT=$(start_valkey)

# shellcheck source=test/follow/changes.sh
source test/follow/changes.sh
# shellcheck source=test/follow/definitions.sh
source test/follow/definitions.sh
# shellcheck source=test/follow/indirect.sh
source test/follow/indirect.sh
# shellcheck source=test/follow/publication.sh
source test/follow/publication.sh
# shellcheck source=test/follow/refusals.sh
source test/follow/refusals.sh
# shellcheck source=test/follow/slots.sh
source test/follow/slots.sh
# shellcheck source=test/follow/load.sh
source test/follow/load.sh
# shellcheck source=test/follow/manual.sh
source test/follow/manual.sh
cluster_stop publisher

demo() { [[ $(PGHOST=$SCRATCH/main PGDATABASE=demo scripts/demo) == *$'UPDATE 1\n'*$'100\t1\tAda\n90\t2\tGrace'* ]]; }
PGHOST=$SCRATCH/main sql -d postgres -c 'CREATE DATABASE demo'
check 'the demo ends with an UPDATE that arrives' demo
