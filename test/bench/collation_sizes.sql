-- For each script and collation: a key's bytes for each character, and the longest text that a
-- B-tree takes, on the key and on the column. The texts are random words of common letters.
SELECT setseed(0.4) \g /dev/null
CREATE COLLATION glibc (provider = libc, locale = 'en_US.UTF-8');
CREATE COLLATION icu (provider = icu, locale = 'en-US');

-- A letter is listed about as often as it occurs.
CREATE TABLE samples AS
SELECT place, script,
       (SELECT string_agg(substr(letters, 1 + floor(random() * length(letters))::int, 1), '' ORDER BY i)
        FROM generate_series(1, 5000) AS i) AS sample
FROM (VALUES (1, 'Latin', 'eeeetttaaaooiinnsshhrrdlcumwfgypbvkT       '),
             (2, 'accented Latin', 'eeeaaassiittnnrruulodcpmvéééèàçêôL       '),
             (3, 'Cyrillic', 'ооооеееаааииннттссррвлкмдпуяыьгзбчйжМ       '),
             (4, 'Greek', 'αααοοοιιεεττσνηυρπκμλωςγδάέίόήΚ      '),
             (5, 'Arabic', 'ااااللليييممووننررتبةعدسفهكقأحج       '),
             (6, 'CJK', (SELECT string_agg(chr(19968 + 7 * i), '') FROM generate_series(0, 2499) AS i)))
     AS scripts (place, script, letters);

-- By bisection. The B-tree compresses what it can, so this is not a simple quotient.
CREATE FUNCTION longest_indexed(sample text, expression text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  fits int := 0;
  fails int := length(sample);
BEGIN
  CREATE TEMP TABLE indexed (t text);
  EXECUTE format('CREATE INDEX ON indexed (%s)', expression);
  WHILE fails - fits > 1 LOOP
    BEGIN
      INSERT INTO indexed VALUES (left(sample, (fits + fails) / 2));
      fits := (fits + fails) / 2;
    EXCEPTION WHEN program_limit_exceeded THEN
      fails := (fits + fails) / 2;
    END;
  END LOOP;
  DROP TABLE indexed;
  RETURN fits;
END $$;

SELECT format('%s, %s: key bytes for each character', script, name), round(length(key) / 200.0, 1),
       format('text %s; a B-tree takes %s characters, a native one %s',
              round(octet_length(part) / 200.0, 1),
              longest_indexed(sample, format('schottky_key(t COLLATE %s)', name)),
              longest_indexed(sample, format('t COLLATE %s', name)))
FROM samples, left(sample, 200) AS part,
     LATERAL (VALUES ('glibc', schottky_key(part COLLATE glibc)),
                     ('icu', schottky_key(part COLLATE icu))) AS keys (name, key)
ORDER BY place, name;
