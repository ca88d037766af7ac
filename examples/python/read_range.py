"""Prints an account's events in a span of time, newest first, from an LMDB export.

schottky-export --source events --order-by 'account, at DESC, id' --value note --to lmdb:DIR
python read_range.py DIR 42 2030-01-01 2030-02-01
"""

import sys

import lmdb
from schottky import Codec, SchottkyError


def print_events(directory: str, account: str, since: str, until: str) -> None:
    store = lmdb.open(directory, readonly=True, max_dbs=2)
    manifests, rows = (store.open_db(name, create=False) for name in (b"schottky", b"data"))
    # One transaction, so that the manifest is that of the rows.
    with store.begin() as transaction:
        codec = Codec(transaction.get(b"manifest:", b"", db=manifests))
        start, stop = codec.bounds([account], since, until)
        cursor = transaction.cursor(rows)
        found = cursor.set_range(start)
        while found and cursor.key() < stop:
            event = codec.decode(cursor.key())
            print(event["at"], event["id"], cursor.value().decode(), sep="\t")
            found = cursor.next()


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit("Usage: read_range.py DIR ACCOUNT SINCE UNTIL")
    try:
        print_events(*sys.argv[1:])
    except (SchottkyError, lmdb.Error) as error:
        sys.exit(str(error))
