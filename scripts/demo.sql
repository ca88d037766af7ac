\set ON_ERROR_STOP on
\pset footer off

\echo
\echo '1. Key the server''s own functions by argument count DESC, name, cost DESC and OID.'
\set ECHO queries
CREATE TABLE functions AS
SELECT pronargs, proname, procost, oid,
       schottky_key(schottky_desc(pronargs), proname, schottky_desc(procost), oid) AS key
FROM pg_proc;
SELECT pronargs, proname, key FROM functions WHERE length(key) < 28 ORDER BY key LIMIT 5;
\set ECHO none

\echo '2. Sorting by the key gives every row the rank that ORDER BY gives it.'
\x on
\t on
SELECT count(*) AS "Rows", bool_and(by_key = native) AS "Same order as ORDER BY"
FROM (SELECT rank() OVER (ORDER BY key) AS by_key,
             rank() OVER (ORDER BY pronargs DESC, proname, procost DESC, oid) AS native
      FROM functions) AS ranked;
\x off
\t off

\echo '3. Decode the keys, with nothing but their bytes.'
\set ECHO queries
SELECT decoded.*
FROM functions, schottky_decode(key, 'desc, asc, desc, asc')
                AS decoded (arguments smallint, name name, cost real, oid oid)
WHERE length(key) < 28 ORDER BY key LIMIT 5;
\set ECHO none

\echo '4. Verify the stored keys against the native comparison.'
\set ECHO queries
SELECT * FROM schottky_verify('functions', 'pronargs DESC, proname, procost DESC, oid', key => 'key');
\set ECHO none
