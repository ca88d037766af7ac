-- Holds keys against the server's own ORDER BY. Each check raises an error at its first fault.

CREATE FUNCTION all_orders() RETURNS text[] IMMUTABLE
  RETURN '{ASC NULLS LAST, ASC NULLS FIRST, DESC NULLS LAST, DESC NULLS FIRST}'::text[];

-- How many values have been ranked, each counted once.
CREATE UNLOGGED TABLE tally(ranked bigint);

-- What is sorted, for column f<place> of the table `sample`.
CREATE FUNCTION sorted_value(field field, place int) RETURNS text RETURN format(
  CASE WHEN field.anonymous THEN 'CASE num_nulls(f%1$s) WHEN 0 THEN ROW((f%1$s).*) END'
       ELSE 'f%s' END, place);

CREATE FUNCTION encoded(field field, value text, ordering text) RETURNS text RETURN format(
  '%s(%s, %L)', coalesce(field.encoder, 'schottky_' || lower(split_part(ordering, ' ', 1))),
  value, ordering);

CREATE PROCEDURE require_none(faults text, what text) LANGUAGE plpgsql AS $$
DECLARE
  found text;
BEGIN
  EXECUTE format('SELECT string_agg(left(fault::text, 600), E''\n'') FROM (%s LIMIT 3) fault', faults)
    INTO found;
  IF found IS NOT NULL THEN
    RAISE '%', what USING DETAIL = found, HINT = (
      SELECT string_agg(format('%s %s COLLATE %s', attname, atttypid::regtype,
                               attcollation::regcollation), ', ' ORDER BY attnum)
      FROM pg_attribute WHERE attrelid = 'sample'::regclass AND attnum > 0);
  END IF;
END $$;

CREATE PROCEDURE check_ranks(order_by text, key text) LANGUAGE plpgsql AS $$
BEGIN
  CALL require_none(format(
    'SELECT * FROM (SELECT dense_rank() OVER (ORDER BY %s) AS native,
                           dense_rank() OVER (ORDER BY key) AS keyed, *
                    FROM (SELECT *, %s AS key FROM sample OFFSET 0) keys) ranks
     WHERE native <> keyed', order_by, key),
    format('wrong ranks: %s is not ORDER BY %s', key, order_by));
END $$;

-- The leading columns of `sample`, as one key.
CREATE PROCEDURE check_fields(fields field[], orders text[]) LANGUAGE plpgsql AS $$
DECLARE
  list record;
BEGIN
  SELECT string_agg(value || ' ' || orders[i], ', ') AS order_by,
         format('schottky_key(%s)', string_agg(
           CASE WHEN i = 1 AND orders[i] = 'ASC NULLS LAST' AND fields[i].encoder IS NULL THEN value
                ELSE encoded(fields[i], value, orders[i]) END, ', ')) AS key,
         string_agg(format('d%s %s', i, CASE WHEN fields[i].decodable THEN declaration(fields[i])
                                             ELSE 'bytea' END), ', ') AS columns,
         string_agg(format(CASE WHEN fields[i].decodable
                                THEN 'btrecordcmp(ROW(f%1$s), ROW(d%1$s)) = 0'
                                ELSE 'num_nulls(f%1$s) = num_nulls(d%1$s)' END, i), ' AND ') AS equal
    INTO list
    FROM generate_subscripts(fields, 1) i, sorted_value(fields[i], i) value;

  CALL check_ranks(list.order_by, list.key);
  CALL require_none(format('SELECT * FROM sample, schottky_decode(%s, %L) AS (%s) WHERE (%s) IS NOT TRUE',
                           list.key, array_to_string(orders, ','), list.columns, list.equal),
                    format('wrong decodes of %s', list.key));
END $$;

-- Makes the table `sample`. `literals` is a query with a text column for each field.
CREATE PROCEDURE load_sample(fields field[], literals text, pool text[] = NULL) LANGUAGE plpgsql AS $$
DECLARE
  list record;
  loaded bigint;
BEGIN
  SELECT string_agg(format('f%s %s', i, declaration(fields[i])), ', ') AS columns,
         string_agg(format('l%s::%s', i, format_type(fields[i].type, -1)), ', ') AS casts,
         string_agg('l' || i, ', ') AS names
    INTO list FROM generate_subscripts(fields, 1) i;
  DROP TABLE IF EXISTS sample;
  EXECUTE format('CREATE TEMP TABLE sample(%s)', list.columns);
  EXECUTE format('INSERT INTO sample SELECT %s FROM (%s OFFSET 0) literals(%s)',
                 list.casts, literals, list.names) USING pool;
  GET DIAGNOSTICS loaded = ROW_COUNT;
  ASSERT loaded > 1, 'there is nothing to rank';
END $$;

-- One field in all four orders, alone and with another behind it.
CREATE PROCEDURE check_type(field field, literals text[]) LANGUAGE plpgsql AS $$
DECLARE
  fields field[] = ARRAY[field, field_of('int2')];
  ordering text;
BEGIN
  CALL load_sample(fields, $q$
    SELECT literal, pick('-32768', '32767', NULL) FROM unnest($1) literal, generate_series(0, 1)
    $q$, literals);
  FOREACH ordering IN ARRAY all_orders() LOOP
    CALL check_ranks(sorted_value(field, 1) || ' ' || ordering,
                     encoded(field, sorted_value(field, 1), ordering) || '::bytea');
    CALL check_fields(fields, ARRAY[ordering, pick(VARIADIC all_orders())]);
  END LOOP;
  INSERT INTO tally VALUES (cardinality(literals));
END $$;

-- PL/pgSQL hands back arrays in their expanded form.
CREATE FUNCTION expanded(value anyelement) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
  RETURN value;
END $$;

-- A value has one key, whether it is fresh from its input function, expanded, compressed or out of
-- line. The ballast makes the server shrink or move out every value that it can.
CREATE PROCEDURE check_storage(field field, literals text[]) LANGUAGE plpgsql AS $$
BEGIN
  DROP TABLE IF EXISTS sample;
  EXECUTE format('CREATE TEMP TABLE sample(f1 %1$s, f2 %1$s, fresh bytea, ballast name[])',
                 declaration(field));
  ALTER TABLE sample ALTER f1 SET STORAGE MAIN, ALTER f2 SET STORAGE EXTERNAL,
    ALTER ballast SET STORAGE PLAIN;
  EXECUTE format('INSERT INTO sample SELECT %1$s, %1$s, schottky_key(%1$s), $2 FROM unnest($1) l',
                 'l::' || declaration(field)) USING literals, array_fill(''::name, '{32}');
  CALL require_none('SELECT f1 FROM sample WHERE fresh <> schottky_key(f1)
                       OR fresh <> schottky_key(f2) OR fresh <> schottky_key(expanded(f2))',
                    'a key depends on how its value is stored');
END $$;
