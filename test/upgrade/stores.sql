-- One store of each kind under the collation "changing", which the caller has made.
CREATE EXTENSION amcheck;
CREATE TYPE mood AS ENUM ('low', 'high');
SELECT schottky_define('person_key', 'name text COLLATE changing DESC, mood mood, id int');

CREATE TABLE people (id int, name text COLLATE changing, mood mood,
                     key bytea GENERATED ALWAYS AS (person_key(name, mood, id)) STORED,
                     copied_key bytea);
INSERT INTO people (id, name, mood)
SELECT i, (ARRAY['Åsa', 'zoe', 'Öst', 'Ada', 'o 1'])[1 + i % 5] || i / 10, (enum_range(NULL::mood))[1 + i % 2]
FROM generate_series(1, 2000) AS i;
UPDATE people SET copied_key = key;
CREATE UNIQUE INDEX by_column ON people (key);
CREATE INDEX by_expression ON people (schottky_key(name, schottky_desc(id)));
CREATE INDEX without_weights ON people (schottky_key(id, mood));

-- A refresh must reach every row, as the owner, without firing the owner's triggers.
CREATE ROLE keeper;
ALTER TABLE people OWNER TO keeper, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a trigger ran'; END $$;
CREATE TRIGGER refuse AFTER UPDATE ON people FOR EACH ROW EXECUTE FUNCTION refuse();

CREATE TABLE parts (mood mood, id int) PARTITION BY RANGE (schottky_key(mood, id));
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (schottky_key('high'::mood));
INSERT INTO parts VALUES ('low', 1);
