-- The rows of the two exports beside this file, which release 1.0.0 made in a database of locale C:
--   schottky-export --source plain --order-by 'a, b DESC, c, d, e, f, g, h, i, j' \
--     --value 'to_jsonb(plain)' --to file:plain.export
--   schottky-export --source 'SELECT c COLLATE "sv-x-icu" AS a, ARRAY[c COLLATE "en-x-icu"] AS b FROM plain' \
--     --order-by 'a, b' --value 'to_jsonb(source)' --to file:collated.export
CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TYPE pair AS (f1 int, f2 daterange);
CREATE TABLE plain (a bigint, b timestamptz, c text, d numeric, e mood, f pair, g int8range, h cidr[],
                    i jsonb, j citext);
INSERT INTO plain VALUES
  (-9007199254740993, '2030-01-31 23:59:59.5+01', 'Å"', 0.125, 'high', (1, '[2030-01-01,2030-01-05]'), '(1,5]',
   '{10.0.0.1/32,NULL}', '{"k": [1e30, null]}', 'ada'),
  (0, 'infinity', '', 'NaN', 'low', (NULL, 'empty'), '(,)', '{}', '[]', ''),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
