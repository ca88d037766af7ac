CREATE FUNCTION empty_call(VARIADIC "any") RETURNS bytea AS :'floor' LANGUAGE c IMMUTABLE;
CREATE FUNCTION hand_written(bigint, timestamptz, text) RETURNS bytea AS :'floor' LANGUAGE c IMMUTABLE;
CREATE FUNCTION receive_row(base anyelement, binary_form bytea) RETURNS anyelement AS :'floor' LANGUAGE c STABLE;

-- The best time of each statement in nanoseconds. They take turns, so drift hits all alike.
CREATE FUNCTION best_times(statements text[], rounds int) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
  best float8[];
  started timestamptz;
BEGIN
  FOR round IN 1 .. rounds LOOP
    FOR i IN 1 .. cardinality(statements) LOOP
      started := clock_timestamp();
      EXECUTE statements[i];
      best[i] := least(best[i], extract(epoch FROM clock_timestamp() - started) * 1e9);
    END LOOP;
  END LOOP;
  RETURN best;
END $$;

CREATE FUNCTION costs(source text, bare text, VARIADIC expressions text[]) RETURNS numeric[] LANGUAGE plpgsql AS $$
DECLARE
  row_count bigint;
  best float8[];
BEGIN
  EXECUTE format('SELECT count(*) FROM %s', source) INTO row_count;
  -- A scan of a few thousand rows is over so soon that it needs more tries to run undisturbed.
  best := best_times(
    ARRAY(SELECT format('SELECT count(%s) FROM %s', expression, source) FROM unnest(bare || expressions) AS expression),
    CASE WHEN row_count BETWEEN 1000 AND 5000 THEN 15 ELSE 5 END);
  RETURN ARRAY(SELECT greatest(0.1, round(((time - best[1]) / row_count)::numeric, 1)) FROM unnest(best[2:]) AS time);
END $$;
