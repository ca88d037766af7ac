# A key that was folded into a prepared plan must not outlive the ranks that it was made from.

setup { CREATE TYPE mood AS ENUM ('sad', 'happy'); }
teardown { DROP TYPE mood; }

session reader
setup { PREPARE folded AS SELECT schottky_key('happy'::mood) AS key; }
step prepared { EXECUTE folded; }
step fresh { SELECT schottky_key('happy'::mood) AS key; }

session migration
step add_label { ALTER TYPE mood ADD VALUE 'ok' BEFORE 'happy'; }

permutation prepared add_label prepared fresh
