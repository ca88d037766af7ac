-- All that the catalogs say of the extension and its members, without OIDs.
WITH member AS (
  SELECT classid, objid FROM pg_depend JOIN pg_extension ON oid = refobjid
  WHERE refclassid = 'pg_extension'::regclass AND extname = 'schottky' AND deptype = 'e'
), detail (classid, objid, detail) AS (
  SELECT tableoid, oid, concat_ws(' ', proacl, pg_get_functiondef(oid)) FROM pg_proc WHERE prokind <> 'a'
  UNION ALL
  SELECT tableoid, oid, concat_ws(' ', typacl, typinput, typoutput, typreceive, typsend, typstorage)
  FROM pg_type
  UNION ALL
  SELECT tableoid, oid, concat_ws(' ', relacl, relkind, relpersistence, relispopulated, pg_get_viewdef(oid),
    ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
          WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
    ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = pg_class.oid ORDER BY 1))
  FROM pg_class
  UNION ALL
  SELECT tableoid, oid, concat_ws(' ', evtevent, evtenabled, evtfoid::regproc, evttags) FROM pg_event_trigger
)
SELECT concat_ws(E'\n  ', pg_describe_object(classid, objid, 0), detail,
                 obj_description(objid, classid::regclass::name),
                 (SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid, objsubid) = (classid, objid, 0)))
FROM member LEFT JOIN detail USING (classid, objid)
UNION ALL
SELECT concat_ws(' ', 'extension', extversion, extrelocatable, extconfig::regclass[], obj_description(oid, 'pg_extension'))
FROM pg_extension WHERE extname = 'schottky'
ORDER BY 1;
