-- A coordinator over two shards, whose account column is narrower than the definition's.
CREATE EXTENSION postgres_fdw;
CREATE TABLE events (account int, at date, name text COLLATE "C") PARTITION BY LIST ((account % 2));
SELECT format('CREATE SERVER shard_%s FOREIGN DATA WRAPPER postgres_fdw
               OPTIONS (host %L, dbname ''shard_%1$s'', extensions ''schottky'', use_remote_estimate ''true'')', n, :'host'),
       format('CREATE USER MAPPING FOR CURRENT_USER SERVER shard_%s', n),
       format('CREATE FOREIGN TABLE events_%s PARTITION OF events FOR VALUES IN (%1$s)
               SERVER shard_%1$s OPTIONS (table_name ''events'')', n)
FROM generate_series(0, 1) AS n \gexec

SELECT schottky_define('event_key', 'account bigint, at date DESC, name text COLLATE "C"');
INSERT INTO events
SELECT i % 20, CASE WHEN i % 7 > 0 THEN date '2030-01-01' + i % 50 END, 'n' || i FROM generate_series(1, 4000) AS i;
ANALYZE events_0, events_1, events;
CREATE TABLE local_events AS TABLE events;
