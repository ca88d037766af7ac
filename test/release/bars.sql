-- A definition for which 1.0.0 makes functions with unnamed parameters, whose dump is not valid SQL.
CREATE EXTENSION schottky;
CREATE EXTENSION amcheck;
SELECT schottky_define('bar_key', 'high int DESC, low int, bounds int, id int');

CREATE TABLE bars AS SELECT id % 7 AS high, id % 5 AS low, id FROM generate_series(1, 100) AS id;
CREATE INDEX bars_by_key ON bars (bar_key(high, low, 0, id));
CREATE VIEW bar_span AS SELECT bar_key_bounds_id(1, 2, 3, 4, 5);
