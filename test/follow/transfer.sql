-- For pgbench: moves points between two players, which keeps the total.
\set giver random(1, 100)
\set taker random(101, 200)
\set points random(-50, 50)
BEGIN;
UPDATE scores SET score = score - :points WHERE id = :giver;
UPDATE scores SET score = score + :points WHERE id = :taker;
COMMIT;
