-- Random types, and random literals of any type, built up from those of scalars.sql.

-- A field of a key. `anonymous` passes a composite as ROW(...).
CREATE TYPE field AS (
  type regtype, collated regcollation, decodable bool, encoder text, anonymous bool);

-- The collations that fields may have. The suite adds those that the server and encoding allow.
CREATE TABLE collations(collated regcollation);
INSERT INTO collations VALUES ('"default"'), ('"C"');

CREATE FUNCTION is_collatable(type regtype) RETURNS bool STABLE
  RETURN (SELECT typcollation <> 0 FROM pg_type WHERE oid = type);
CREATE FUNCTION is_deterministic(collated regcollation) RETURNS bool STABLE
  RETURN NOT EXISTS (SELECT FROM pg_collation WHERE oid = collated AND NOT collisdeterministic);

-- For a type that has no collated parts but its elements.
CREATE FUNCTION field_of(type regtype, collated regcollation = NULL) RETURNS field STABLE
  RETURN ROW(type, collated, type <> 'tsquery'::regtype AND is_deterministic(collated),
             (SELECT encoder FROM scalars WHERE scalars.type = field_of.type), false)::field;

CREATE FUNCTION declaration(field field) RETURNS text STABLE
  RETURN concat(format_type(field.type, -1), ' COLLATE ' || field.collated::text);

-- The collations to try a type under: NULL if it takes none.
CREATE FUNCTION collations_for(type regtype) RETURNS SETOF regcollation STABLE LANGUAGE sql AS $$
  SELECT collated FROM collations
  WHERE is_collatable(type) AND (type <> 'citext'::regtype OR is_deterministic(collated))
  UNION ALL SELECT NULL WHERE NOT is_collatable(type)
$$;

CREATE FUNCTION accepts(value anyelement, literal text) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  value = literal;
  RETURN true;
EXCEPTION WHEN data_exception OR check_violation THEN
  RETURN false;
END $$;

-- The literals that the server itself takes as values of the type.
CREATE FUNCTION accepted(type regtype, INOUT literals text[]) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT ARRAY(SELECT l FROM unnest($1) l WHERE accepts(NULL::%s, l))',
                 format_type(type, -1)) INTO literals USING literals;
END $$;

CREATE FUNCTION array_literal(elements text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  rank int = CASE WHEN one_in(2) THEN 1 WHEN one_in(4) THEN below(7) ELSE 2 END;
  lengths int[] = ARRAY(SELECT 1 + below(CASE WHEN rank > 2 THEN 2 ELSE 3 END)
                        FROM generate_series(1, rank));
  bounds text = '';
  template text = '%s';
  length int;
  lower int;
BEGIN
  IF rank = 0 THEN RETURN '{}'; END IF;
  FOREACH length IN ARRAY lengths LOOP
    lower = CASE WHEN one_in(5) THEN pick('0', '-1', '256', '-2147483648', '2147483640') ELSE '1' END;
    bounds = format('[%s:%s]', lower, lower + length - 1) || bounds;
    template = '{' || array_to_string(array_fill(template, ARRAY[length]), ',') || '}';
  END LOOP;
  -- Only arrays with the same elements get as far as comparing their shapes.
  IF one_in(2) THEN elements = elements[:1]; END IF;
  RETURN bounds || '=' || format(template, VARIADIC ARRAY(
    SELECT coalesce(quoted(pick(VARIADIC elements)), 'NULL') FROM string_to_table(template, ',')));
END $$;

-- There may be fewer than `count`, and some are NULL. Parts come from small pools, to make ties.
CREATE FUNCTION literals(of_type regtype, count int) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  type pg_type = (SELECT t FROM pg_type t WHERE oid = of_type);
  scalar text = (SELECT literal FROM scalars s WHERE s.type = of_type);
  few int = 2 + sqrt(count) / 2;
  pool text[];
  made text[];
  part regtype;
BEGIN
  IF scalar IS NOT NULL THEN
    EXECUTE format('SELECT ARRAY(SELECT (%s)::text FROM generate_series(1, $1) n)', scalar)
      INTO made USING count;
  ELSIF type.typtype = 'd' THEN
    RETURN accepted(of_type, literals(type.typbasetype, count));
  ELSIF type.typtype = 'e' THEN
    pool = ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = of_type ORDER BY enumlabel);
    made = ARRAY(SELECT pick(VARIADIC pool) FROM generate_series(1, count));
  ELSIF type.typtype = 'c' THEN
    FOR part IN SELECT atttypid FROM pg_attribute
                WHERE attrelid = type.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
    LOOP
      pool = literals(part, few);
      made = ARRAY(SELECT concat(made[i] || ',', quoted(pick(VARIADIC pool)))
                   FROM generate_series(1, count) i);
    END LOOP;
    made = ARRAY(SELECT concat('(', made[i], ')') FROM generate_series(1, count) i);
  ELSIF type.typtype = 'r' THEN
    pool = literals((SELECT rngsubtype FROM pg_range WHERE rngtypid = of_type), few);
    made = 'empty'::text || accepted(of_type, ARRAY(
      SELECT concat(pick('[', '('), quoted(pick(VARIADIC pool)), ',', quoted(pick(VARIADIC pool)),
                    pick(']', ')'))
      FROM generate_series(1, count * 3 / 2)));
  ELSIF type.typtype = 'm' THEN
    pool = literals((SELECT rngtypid FROM pg_range WHERE rngmultitypid = of_type), count);
    made = ARRAY(SELECT '{' || chain(below(4), pool, ',') || '}' FROM generate_series(1, count));
  ELSE
    pool = literals(type.typelem, few);
    made = ARRAY(SELECT array_literal(pool) FROM generate_series(1, count));
  END IF;
  RETURN made || NULL::text;
END $$;

CREATE DOMAIN price AS numeric(12, 2);
CREATE DOMAIN padded AS char(12);
CREATE DOMAIN short_text AS varchar(8) CHECK (VALUE <> 'a');
CREATE DOMAIN whole_second AS timestamptz(0);
CREATE DOMAIN whole_hours AS interval day to hour;
CREATE DOMAIN few_bits AS varbit(16);

CREATE SEQUENCE type_numbers;

-- Shows the statement, so that a failed check tells what its types were.
CREATE PROCEDURE define(statement text) LANGUAGE plpgsql AS $$
BEGIN
  RAISE INFO '%', statement;
  EXECUTE statement;
END $$;

CREATE FUNCTION some_leaf() RETURNS field LANGUAGE plpgsql AS $$
DECLARE
  textual bool = one_in(2);
  type regtype = CASE
    WHEN one_in(6) THEN pick('price', 'padded', 'short_text', 'whole_second', 'whole_hours',
      'few_bits', 'int4range', 'int8multirange', 'daterange', 'nummultirange', 'tstzrange')::regtype
    ELSE (SELECT s.type FROM scalars s WHERE holds_text = textual AND encoder IS NULL
          ORDER BY random() LIMIT 1) END;
BEGIN
  RETURN field_of(type, (SELECT c FROM collations_for(type) c ORDER BY random() LIMIT 1));
END $$;

-- Labels added in the middle make the order differ from that of the OIDs. They cannot be used
-- before a commit, so all enums are made here.
CREATE TYPE mood AS ENUM ('sad', 'happy', '');
ALTER TYPE mood ADD VALUE 'fine' BEFORE 'happy';
ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad';
SELECT format('CREATE TYPE many_labels AS ENUM (%s)', string_agg(quote_literal(-n), ',' ORDER BY n))
FROM generate_series(1, 300) n \gexec

CREATE FUNCTION new_domain(base field) RETURNS field LANGUAGE plpgsql AS $$
DECLARE
  name text = 'domain' || nextval('type_numbers');
BEGIN
  CALL define(format('CREATE DOMAIN %s AS %s', name, declaration(base)));
  RETURN ROW(name::regtype, NULL, base.decodable, NULL, false)::field;
END $$;

CREATE FUNCTION new_array(element field) RETURNS field LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT typarray = 0 FROM pg_type WHERE oid = element.type) THEN
    element = new_domain(element);
  END IF;
  element.type = (SELECT typarray FROM pg_type WHERE oid = element.type);
  element.anonymous = false;
  RETURN element;
END $$;

CREATE FUNCTION new_composite(columns field[]) RETURNS field LANGUAGE plpgsql AS $$
DECLARE
  name text = 'composite' || nextval('type_numbers');
  dropped int = below(cardinality(columns) + 3);
  list text = (
    SELECT string_agg(concat(CASE i WHEN dropped THEN 'gone text, ' END,
                             'c', i, ' ', declaration(columns[i])), ', ')
    FROM generate_subscripts(columns, 1) i);
BEGIN
  CALL define(format('CREATE TYPE %s AS (%s)', name, list));
  EXECUTE format('ALTER TYPE %s DROP ATTRIBUTE IF EXISTS gone', name);
  RETURN ROW(name::regtype, NULL, (SELECT bool_and(decodable) FROM unnest(columns)), NULL,
             one_in(3))::field;
END $$;

CREATE FUNCTION new_range(subtype field, multiple bool) RETURNS field LANGUAGE plpgsql AS $$
DECLARE
  name text = 'range' || nextval('type_numbers');
  class text = (SELECT typname || '_pattern_ops' FROM pg_type
                WHERE oid = subtype.type AND typname IN ('text', 'varchar', 'bpchar'));
BEGIN
  IF one_in(2) OR NOT subtype.decodable THEN class = NULL; END IF;
  CALL define(format('CREATE TYPE %s AS RANGE (subtype = %s%s%s)', name,
                     format_type(subtype.type, -1), ', collation = ' || subtype.collated::text,
                     ', subtype_opclass = ' || class));
  RETURN ROW(concat(CASE WHEN multiple THEN 'multi' END, name)::regtype, NULL, subtype.decodable,
             NULL, false)::field;
END $$;

CREATE FUNCTION some_field(depth int) RETURNS field LANGUAGE plpgsql AS $$
BEGIN
  IF depth = 0 THEN
    RETURN CASE WHEN one_in(12) THEN field_of(pick('mood', 'many_labels')::regtype) ELSE some_leaf() END;
  END IF;
  CASE below(7)
    WHEN 0 THEN RETURN new_domain(some_field(depth - 1));
    WHEN 1, 2 THEN RETURN new_array(some_field(depth - 1));
    WHEN 3, 4 THEN RETURN new_composite(
      ARRAY(SELECT some_field(below(depth)) FROM generate_series(0, below(3))));
    ELSE RETURN new_range(some_field(depth - 1), one_in(2));
  END CASE;
END $$;
