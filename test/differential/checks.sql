-- The checks that the suite runs. They commit as they go, to give back their locks.

-- Outside the first database, only types that hold text can behave differently.
CREATE PROCEDURE check_edge_values(only_text bool) LANGUAGE plpgsql AS $$
DECLARE
  edge record;
  literals text[];
BEGIN
  FOR edge IN
    SELECT type, collated, array_agg(literal) AS literals
    FROM edge_values, CAST(type_name AS regtype) type, collations_for(type) collated
    WHERE NOT only_text OR is_collatable(type) OR type_name ~ 'jsonb|tsvector|tsquery|abbrevs'
    GROUP BY type, collated ORDER BY type, collated
  LOOP
    literals = edge.literals;
    IF current_setting('server_version_num')::int < 180000 OR getdatabaseencoding() <> 'UTF8' THEN
      literals = accepted(edge.type, literals);
    END IF;
    CALL check_type(field_of(edge.type, edge.collated), literals || NULL::text);
    COMMIT;
  END LOOP;
END $$;

CREATE PROCEDURE check_scalars(only_text bool, count int) LANGUAGE plpgsql AS $$
DECLARE
  scalar record;
BEGIN
  FOR scalar IN
    SELECT * FROM scalars, collations_for(type) collated WHERE holds_text OR NOT only_text
  LOOP
    CALL check_type(field_of(scalar.type, scalar.collated), literals(scalar.type, count));
    COMMIT;
  END LOOP;
END $$;

CREATE PROCEDURE check_stored_forms(count int) LANGUAGE plpgsql AS $$
DECLARE
  type regtype;
BEGIN
  FOR type IN
    SELECT oid FROM pg_type
    WHERE typstorage <> 'p' AND typtype <> 'd'
      AND (oid IN (SELECT s.type FROM scalars s)
           OR typname ~ '^(_(int2|text|numeric|jsonb|name)|num(multi)?range|pg_timezone_abbrevs)$')
    ORDER BY typname
  LOOP
    CALL check_storage(field_of(type), literals(type, count));
    COMMIT;
  END LOOP;
END $$;

-- Each typed encoder gives the bytes that the general ones do.
CREATE PROCEDURE check_typed_encoders(count int) LANGUAGE plpgsql AS $$
DECLARE
  typed record;
  ordering text;
BEGIN
  FOR typed IN
    SELECT proname, field_of(proargtypes[0]) AS field FROM pg_proc
    WHERE prosrc = 'schottky_typed_field' ORDER BY proname
  LOOP
    CALL load_sample(ARRAY[typed.field], 'SELECT unnest($1)', literals((typed.field).type, count));
    FOREACH ordering IN ARRAY all_orders() LOOP
      CALL require_none(format('SELECT * FROM sample WHERE schottky_key(%s(f1, %L)) <> %s::bytea',
                               typed.proname, ordering, encoded(typed.field, 'f1', ordering)),
                        typed.proname || ' differs');
    END LOOP;
    COMMIT;
  END LOOP;
  ASSERT FOUND;
END $$;

-- Leading fields have few values, so that later ones get to decide.
CREATE FUNCTION some_rows(fields field[], count int) RETURNS text RETURN (
  SELECT format('SELECT %s FROM generate_series(1, %s)', string_agg(format('pick(VARIADIC %L::text[])',
    literals(fields[i].type, CASE i WHEN cardinality(fields) THEN count / 2 ELSE count / 10 END)),
    ', '), count)
  FROM generate_subscripts(fields, 1) i);

CREATE FUNCTION some_fields() RETURNS field[]
  RETURN ARRAY(SELECT some_field(below(4)) FROM generate_series(0, below(3)));

CREATE PROCEDURE check_field_lists(lists int, count int) LANGUAGE plpgsql AS $$
DECLARE
  fields field[];
  orders text[];
BEGIN
  FOR list IN 1..lists LOOP
    fields = some_fields();
    CALL load_sample(fields, some_rows(fields, count));
    FOR turn IN 1..4 LOOP
      orders = (all_orders())[turn] ||
        ARRAY(SELECT pick(VARIADIC all_orders()) FROM generate_series(2, cardinality(fields)));
      CALL check_fields(fields, orders);
    END LOOP;
    INSERT INTO tally VALUES (count * cardinality(fields));
    COMMIT;
  END LOOP;
END $$;

-- Addresses, product codes, combining marks, emoji and other scripts, in bulk.
CREATE PROCEDURE check_texts(collated regcollation, rounds int) LANGUAGE plpgsql AS $$
DECLARE
  fields field[] = ARRAY[field_of('text', collated)];
  pieces text[];
BEGIN
  FOR pieces IN SELECT a.pieces FROM generate_series(1, rounds) round, alphabets a ORDER BY round, alphabet
  LOOP
    CALL load_sample(fields, 'SELECT similar_texts($1, 1000)', pieces);
    CALL check_fields(fields, ARRAY[pick(VARIADIC all_orders())]);
    INSERT INTO tally SELECT count(*) FROM sample;
    COMMIT;
  END LOOP;
END $$;

-- A digest of the keys of random values of each scalar type and of random field lists.
CREATE FUNCTION key_digests() RETURNS TABLE (subject text, digest text) LANGUAGE plpgsql AS $$
DECLARE
  fields field[];
BEGIN
  FOR subject, fields IN
    SELECT type::text, ARRAY[field_of(type)] FROM scalars
    UNION ALL SELECT 'field list ' || n, some_fields() FROM generate_series(1, 12) n
  LOOP
    CALL load_sample(fields, some_rows(fields, 60));
    EXECUTE format('SELECT left(md5(string_agg(key::text, '''' ORDER BY key)), 12)
                    FROM sample, schottky_key(%s) key',
      (SELECT string_agg(encoded(fields[i], sorted_value(fields[i], i), 'DESC'), ', ')
       FROM generate_subscripts(fields, 1) i)) INTO digest;
    RETURN NEXT;
  END LOOP;
END $$;
