-- Damages valid keys. Each must then be refused, or be the key of a sound value.

CREATE FUNCTION mutated(key bytea, other bytea) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
  at int = below(length(key));
  span int = 1 + below(CASE WHEN one_in(2) THEN 2 ELSE 24 END);
BEGIN
  CASE below(10)
    WHEN 0, 1 THEN RETURN set_byte(key, at, get_byte(key, at) # (1 << below(8)));
    WHEN 2, 3 THEN RETURN set_byte(key, at, get_byte(key, at) + 2 * below(2) - 1);
    WHEN 4 THEN RETURN set_byte(key, at, below(256));
    WHEN 5 THEN RETURN overlay(key PLACING decode(hex(1 + span % 4), 'hex') FROM at + 1);
    WHEN 6 THEN RETURN overlay(key PLACING '' FROM at + 1 FOR span);
    WHEN 7 THEN RETURN substr(key, 1, at + span) || substr(key, at + 1);
    WHEN 8 THEN RETURN overlay(key PLACING substr(other, at + 1, span) FROM at + 1);
    ELSE RETURN substr(key, 1, at) || substr(other, 1 + below(length(other) + 1));
  END CASE;
END $$;

-- The server's own text for these loses something: the overload, the issue code, the invalid mark.
DELETE FROM scalars WHERE type IN ('regproc', 'issn', 'upc');

CREATE UNLOGGED TABLE verdicts(tried bigint, decoded bigint);

-- Makes pg_temp.decodes(key), which raises an error unless the key is refused or sound. A decoder
-- skips collation weights, so a key that holds them need not be the one that its value has.
CREATE PROCEDURE create_judge(field field, ordering text, has_weights bool) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($create$
    CREATE OR REPLACE FUNCTION pg_temp.decodes(key bytea) RETURNS bool LANGUAGE plpgsql AS $judge$
    DECLARE
      decoded record;
      again bytea;
    BEGIN
      BEGIN
        SELECT * INTO STRICT decoded FROM schottky_decode(key, %1$L) AS (value %2$s);
      EXCEPTION WHEN data_exception OR check_violation THEN
        RETURN false;
      END;
      again = %3$s;
      ASSERT again = key OR %5$L, format('%%s encodes back to %%s', key, again);
      ASSERT again = %4$s, format('%%s gives %%s, which text does not keep', key, decoded);
      RETURN true;
    END $judge$ $create$,
    ordering, declaration(field), encoded(field, 'decoded.value', ordering),
    encoded(field, 'decoded.value::text::' || declaration(field), ordering), has_weights);
END $$;

CREATE PROCEDURE check_mutants(field field, count int, has_weights bool) LANGUAGE plpgsql AS $$
DECLARE
  ordering text = pick(VARIADIC all_orders());
  keys bytea[];
BEGIN
  CALL load_sample(ARRAY[field], 'SELECT unnest($1)', literals(field.type, 40));
  EXECUTE format('SELECT array_agg(%s::bytea) FROM sample', encoded(field, 'f1', ordering)) INTO keys;
  CALL create_judge(field, ordering, has_weights);
  ASSERT (SELECT bool_and(pg_temp.decodes(key)) FROM unnest(keys) key), 'a valid key is refused';
  INSERT INTO verdicts SELECT count(*), count(*) FILTER (WHERE pg_temp.decodes(
      mutated(keys[1 + n % cardinality(keys)], keys[1 + below(cardinality(keys))])))
    FROM generate_series(1, count) n;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  RAISE '% %: % (%)', declaration(field), ordering, SQLERRM, SQLSTATE;
END $$;

CREATE PROCEDURE mutate_scalars(count int, has_weights bool) LANGUAGE plpgsql AS $$
DECLARE
  scalar regtype;
BEGIN
  FOR scalar IN
    SELECT type FROM scalars WHERE (field_of(type)).decodable AND (holds_text OR NOT has_weights)
  LOOP
    CALL check_mutants(field_of(scalar), count, has_weights);
    COMMIT;
  END LOOP;
END $$;

CREATE PROCEDURE mutate_containers(count int) LANGUAGE plpgsql AS $$
DECLARE
  container regtype;
BEGIN
  FOR container IN
    SELECT type_name FROM edge_values WHERE type_name ~ '\[\]|range|abbrevs'
    UNION SELECT unnest('{mood,many_labels,price,padded,short_text,whole_second,whole_hours}'::text[])
    ORDER BY 1
  LOOP
    CALL check_mutants(field_of(container), count, false);
    COMMIT;
  END LOOP;
END $$;

CREATE PROCEDURE mutate_nested(types int, count int, has_weights bool) LANGUAGE plpgsql AS $$
DECLARE
  field field;
BEGIN
  FOR i IN 1..types LOOP
    field = some_field(1 + below(3));
    IF field.decodable THEN CALL check_mutants(field, count, has_weights); END IF;
    COMMIT;
  END LOOP;
END $$;
