-- Clears away what the last test left, and makes the table that most tests follow.
SET client_min_messages = warning;
SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots;
SELECT format('DROP PUBLICATION %I', pubname) FROM pg_publication \gexec
DROP SCHEMA IF EXISTS postgres CASCADE;

-- The default search path starts with the schema of the user's name.
CREATE SCHEMA postgres;
CREATE TABLE scores (id int PRIMARY KEY, score int NOT NULL, name text);
INSERT INTO scores SELECT i, 100, 'player ' || i FROM generate_series(1, 200) AS i;
