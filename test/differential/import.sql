-- Takes in what export_samples printed, less the characters that this encoding lacks.
CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE EXTENSION isn;
CREATE EXTENSION ltree;

CREATE FUNCTION pg_temp.converted(utf8 bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN convert_from(utf8, 'UTF8');
EXCEPTION WHEN untranslatable_character THEN
  RETURN NULL;
END $$;

CREATE TABLE edge_values AS
  SELECT name AS type_name, literal FROM exported, pg_temp.converted(utf8) literal
  WHERE is_edge AND literal IS NOT NULL;
CREATE TABLE pieces AS
  SELECT name AS alphabet, piece FROM exported, pg_temp.converted(utf8) piece
  WHERE NOT is_edge AND piece IS NOT NULL;
