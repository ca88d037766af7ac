-- Lists calls of the library, each with what the server itself gives, and then finds the faults
-- among the answers. It builds on the generators of test/differential.

CREATE UNLOGGED TABLE calls(
  id serial, operation text, arguments bytea[], first bytea, second bytea DEFAULT '',
  may_refuse int[]);
CREATE UNLOGGED TABLE answers(id int, status int, first bytea, second bytea);

CREATE FUNCTION utf8(value text) RETURNS bytea STABLE RETURN convert_to(value, 'UTF8');
CREATE FUNCTION readable(bytes bytea) RETURNS text RETURN left(encode(bytes, 'escape'), 400);

CREATE FUNCTION character_of(bytes bytea, encoding name) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN convert_from(bytes, encoding);
EXCEPTION WHEN data_exception OR undefined_function THEN
  RETURN NULL;
END $$;

CREATE VIEW call_lines AS
  SELECT concat_ws(' ', id, operation, (
    SELECT string_agg(coalesce('x' || encode(argument, 'hex'), '-'), ' ') FROM unnest(arguments) argument))
  FROM calls ORDER BY id;

CREATE VIEW faults AS
  SELECT operation, ARRAY(SELECT readable(a) FROM unnest(arguments) a) AS arguments, status,
         readable(calls.first) AS server, readable(answers.first) AS library,
         (SELECT jsonb_path_query_array(convert_from(arguments[1], 'UTF8')::jsonb, 'strict $.**.type')::text
                 || (convert_from(arguments[1], 'UTF8')::jsonb -> 'encoding')::text FROM calls opened
          WHERE operation = 'open' AND opened.id <= calls.id ORDER BY id DESC LIMIT 1) AS fields
  FROM calls LEFT JOIN answers USING (id)
  WHERE CASE WHEN status <> 0 THEN status = ANY (may_refuse)
             WHEN operation LIKE 'decode%'
               THEN convert_from(calls.first, 'UTF8')::jsonb = convert_from(answers.first, 'UTF8')::jsonb
             ELSE (calls.first, calls.second) = (answers.first, answers.second) END IS NOT TRUE;

-- A descriptor holds no typmods, so these two would come back without their padding.
DROP DOMAIN price, padded;
CREATE DOMAIN price AS numeric;
CREATE DOMAIN padded AS bpchar;

-- The types that the library spells in its own way, which %s gives for a value.
CREATE TABLE respelled AS SELECT type, spelling FROM scalars, LATERAL (SELECT CASE
    WHEN type::text ~ '^reg' THEN '%s::oid'
    WHEN type::text ~ '^(ean13|is[bms]n|upc)' THEN $$replace(%s::ean13::text, '-', '')$$
    WHEN type::text ~ '^(hstore|tsvector|tsquery)$'
      THEN '(SELECT b FROM schottky_decode(schottky_key(%s)) AS (b bytea))' END) _(spelling)
  WHERE spelling IS NOT NULL;

-- Whether a value's JSON also stands for another: it has no lower bounds, its null is both kinds,
-- and a list in a list is either a dimension or an element.
CREATE FUNCTION is_ambiguous(layout jsonb, literal text) RETURNS bool RETURN coalesce(
  literal ~ '\]=' OR (literal ~ 'null' AND layout @? 'strict $.**.kind ? (@ == "jsonb")') OR
  (literal ~ '{{' AND layout @? 'strict $.** ? (@.kind == "array").parts[0].kind
                                 ? (@ == "array" || @ == "jsonb" || @ == "oidvector")'), false);

-- Keys, prefixes, decodes and bounds of the rows of `sample`.
CREATE PROCEDURE list_calls(fields field[], spelling text = NULL) LANGUAGE plpgsql AS $$
DECLARE
  size int = cardinality(fields);
  orders text[] = ARRAY(SELECT pick(VARIADIC all_orders()) FROM unnest(fields));
  cut int = 1 + below(size);
  list record;
  descriptor jsonb;
  -- The library lower-cases only what every server would in the same way.
  may_refuse int[];
BEGIN
  SELECT string_agg(format('f%s %s', i, orders[i]), ', ') AS order_by,
         array_agg(encoded(fields[i], 'f' || i, orders[i])) AS parts,
         string_agg(format('to_jsonb(%s)', value), ', ') AS jsons,
         string_agg(format('CASE num_nulls(%1$s) WHEN 0 THEN format(''%%s'', %1$s) COLLATE "C" END', value), ', ') AS texts,
         string_agg(format('f%s %s', i, CASE WHEN fields[i].decodable THEN declaration(fields[i])
                                             ELSE 'bytea' END), ', ') AS columns
    INTO list FROM generate_subscripts(fields, 1) i, format(coalesce(spelling, '%s'), 'f' || i) value;
  descriptor = schottky_describe('sample', list.order_by);
  may_refuse = CASE WHEN descriptor @? 'strict $.**.case_folding' THEN '{4}' END;
  INSERT INTO calls(operation, arguments, first) VALUES ('open', ARRAY[utf8(descriptor::text)], '');

  DROP TABLE IF EXISTS spelled;
  EXECUTE format($q$
    CREATE TEMP TABLE spelled AS
    SELECT row_number() OVER () AS n, f%1$s AS value, key, schottky_key(%3$s) AS prefix,
           ''::bytea || %7$s AS before, ARRAY[%4$s] AS jsons, ARRAY[%5$s] AS texts, %6$s AS decoded,
           is_ambiguous(%8$L, concat(%5$s)) AS ambiguous
    FROM sample, schottky_key(%2$s) key$q$,
    cut, array_to_string(list.parts, ', '), array_to_string(list.parts[:cut], ', '), list.jsons, list.texts,
    CASE WHEN spelling IS NOT NULL THEN format('jsonb_build_object(''f1'', %s)', list.jsons)
    ELSE format('(SELECT to_jsonb(d) FROM schottky_decode(key, %L) AS d(%s))',
                array_to_string(orders, ','), list.columns) END,
    CASE cut WHEN 1 THEN $e$''$e$ ELSE format('schottky_key(%s)', array_to_string(list.parts[:cut - 1], ', ')) END,
    descriptor);
  -- In SQL_ASCII, a long name is cut in the middle of a character.
  DELETE FROM spelled WHERE getdatabaseencoding() = 'SQL_ASCII'
    AND character_of(convert_to(texts::text, 'SQL_ASCII'), 'UTF8') IS NULL;

  INSERT INTO calls(operation, arguments, first, second, may_refuse)
  SELECT call.* FROM spelled, LATERAL (VALUES
    ('encode_text', ARRAY(SELECT utf8(t) FROM unnest(texts) t), key, ''::bytea, may_refuse),
    ('encode', ARRAY[utf8(to_jsonb(jsons)::text)], key, '', may_refuse),
    ('prefix_bounds', ARRAY[utf8((SELECT jsonb_object_agg('f' || i, jsons[i]) FROM generate_series(1, cut) i)::text)],
     prefix, schottky_prefix_end(prefix), may_refuse),
    ('decode', ARRAY[key], utf8(decoded::text), '', NULL),
    ('decode_prefix', ARRAY[prefix],
     utf8((decoded - ARRAY(SELECT 'f' || i FROM generate_series(cut + 1, size) i))::text), '', NULL)
  ) AS call(operation) WHERE NOT ambiguous OR call.operation NOT IN ('encode', 'prefix_bounds');

  -- schottky_bounds takes no width.
  IF fields[cut].encoder IS NOT NULL THEN RETURN; END IF;
  EXECUTE $q$
    INSERT INTO calls(operation, arguments, first, second, may_refuse)
    SELECT 'bounds', ARRAY[utf8(to_jsonb(low.jsons[:$1 - 1])::text), utf8(low.jsons[$1]::text),
                           utf8(high.jsons[$1]::text), utf8(brackets)], start, stop, $3
    FROM spelled low JOIN spelled high ON high.n = low.n + low.n % 3,
         LATERAL (SELECT (ARRAY['[)', '[]', '()', '(]'])[1 + low.n % 4]) _(brackets),
         schottky_bounds(low.before, low.value, high.value, $2::schottky_ordering, brackets)
    WHERE NOT low.ambiguous AND NOT high.ambiguous$q$ USING cut, orders[cut], may_refuse;
END $$;

CREATE PROCEDURE list_type(field field, literals text[]) LANGUAGE plpgsql AS $$
DECLARE
  spelling text = coalesce((SELECT spelling FROM respelled WHERE type = field.type),
                           CASE WHEN field.type::text ~ '^reg' THEN '%s::oid' END);
BEGIN
  CALL load_sample(ARRAY[field], 'SELECT unnest($1)', literals);
  CALL list_calls(ARRAY[field], spelling);
  COMMIT;
END $$;

CREATE PROCEDURE list_edge_values() LANGUAGE plpgsql AS $$
DECLARE
  edge record;
BEGIN
  FOR edge IN SELECT type, collated, array_agg(literal) AS literals
              FROM edge_values, CAST(type_name AS regtype) type, collations_for(type) collated
              GROUP BY type, collated ORDER BY type, collated
  LOOP
    CALL list_type(field_of(edge.type, edge.collated), accepted(edge.type, edge.literals));
  END LOOP;
END $$;

CREATE PROCEDURE list_scalars(only_text bool, count int) LANGUAGE plpgsql AS $$
DECLARE
  scalar record;
BEGIN
  FOR scalar IN SELECT * FROM scalars, collations_for(type) collated WHERE holds_text OR NOT only_text
  LOOP
    CALL list_type(field_of(scalar.type, scalar.collated), literals(scalar.type, count));
  END LOOP;
END $$;

CREATE PROCEDURE list_field_lists(lists int, count int) LANGUAGE plpgsql AS $$
DECLARE
  fields field[];
BEGIN
  DELETE FROM scalars WHERE type IN (SELECT type FROM respelled);
  FOR list IN 1..lists LOOP
    fields = some_fields();
    CALL load_sample(fields, some_rows(fields, count));
    CALL list_calls(fields);
    COMMIT;
  END LOOP;
END $$;

-- The text with one character dropped, added or replaced, or in another case, or padded.
CREATE FUNCTION mistyped(literal text) RETURNS text LANGUAGE sql RETURN CASE below(8)
  WHEN 0 THEN upper(literal)
  WHEN 1 THEN ' ' || literal || E' \n'
  ELSE overlay(literal PLACING substr('0019 -+.,:/e"\{}[]()', 1 + below(28), 1)
               FROM 1 + below(length(literal) + 1) FOR below(2)) END;

CREATE FUNCTION key_if_valid(value anyelement, literal text) RETURNS bytea LANGUAGE plpgsql AS $$
BEGIN
  value = literal;
  RETURN schottky_key(value);
EXCEPTION WHEN data_exception OR syntax_error OR program_limit_exceeded THEN
  RETURN NULL;
END $$;

-- Where the server takes such a text, the library must give the same key or refuse.
CREATE PROCEDURE list_mistyped(count int) LANGUAGE plpgsql AS $$
DECLARE
  type regtype;
  texts text[];
BEGIN
  FOR type IN SELECT scalars.type FROM scalars WHERE encoder IS NULL UNION
              SELECT type_name::regtype FROM edge_values EXCEPT SELECT respelled.type FROM respelled ORDER BY 1
  LOOP
    CONTINUE WHEN type::text ~ '^reg';
    texts = ARRAY(SELECT literal FROM edge_values WHERE type_name::regtype = type AND length(literal) < 200);
    IF type IN (SELECT scalars.type FROM scalars) THEN texts = texts || literals(type, count); END IF;
    texts = ARRAY(SELECT mistyped(t) FROM unnest(texts) t, generate_series(1, 4) WHERE t IS NOT NULL);
    INSERT INTO calls(operation, arguments, first)
    VALUES ('open', ARRAY[utf8(schottky_describe(format('SELECT NULL::%s AS v', format_type(type, -1)), 'v')::text)], '');
    EXECUTE format($q$INSERT INTO calls(operation, arguments, first, may_refuse)
                      SELECT 'encode_text', ARRAY[utf8(t)], key, '{2,4}'
                      FROM unnest($1) t, key_if_valid(NULL::%s, t) key WHERE key IS NOT NULL$q$,
                   format_type(type, -1)) USING texts;
  END LOOP;
END $$;

-- Floats from all over their range. Large ones are where the shortest spelling may be a tie.
CREATE PROCEDURE list_floats(count int) LANGUAGE plpgsql AS $$
DECLARE
  short text[] = ARRAY(
    SELECT (random() * 10 ^ CASE WHEN one_in(2) THEN 8 + below(5) ELSE below(70) - 33 END)::text
    FROM generate_series(1, count));
  long text[] = '1e23'::text || ARRAY(
    SELECT (random() * 10 ^ CASE WHEN one_in(2) THEN 16 + below(8) ELSE below(600) - 300 END)::text
    FROM generate_series(1, count));
BEGIN
  CALL list_type(field_of('float4'), short);
  CALL list_type(field_of('float8'), long);
END $$;

-- Every character of each one-byte encoding. To be run in a UTF8 database.
CREATE PROCEDURE list_encodings() LANGUAGE plpgsql AS $$
DECLARE
  encoding name;
BEGIN
  FOR encoding IN SELECT pg_encoding_to_char(id) FROM generate_series(8, 34) id LOOP
    INSERT INTO calls(operation, arguments, first) VALUES ('open', ARRAY[utf8(jsonb_set(
      schottky_describe($q$SELECT '' COLLATE "C" AS t$q$, 't') - 'fingerprint',
      '{encoding}', to_jsonb(encoding))::text)], '');
    INSERT INTO calls(operation, arguments, first, may_refuse)
    SELECT call.*, CASE encoding WHEN 'LATIN10' THEN '{4}'::int[] END
    FROM generate_series(128, 255) byte, decode(to_hex(byte), 'hex') bytes, character_of(bytes, encoding) letter, LATERAL (VALUES
      ('decode', ARRAY[schottky_key(bytes)], utf8(jsonb_build_object('t', letter)::text)),
      ('encode_text', ARRAY[utf8(letter)], schottky_key(convert_to(letter, encoding)))) AS call
    WHERE letter IS NOT NULL;
  END LOOP;
END $$;
