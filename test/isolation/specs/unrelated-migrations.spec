# Transactions that have nothing to do with each other neither wait nor fail.

setup {
  CREATE TYPE a AS ENUM ('x');
  CREATE TYPE b AS ENUM ('x');
  CREATE TABLE ta AS SELECT 'x'::a AS v;
  CREATE TABLE tb AS SELECT 'x'::b AS v;
}
teardown { DROP TABLE ta, tb; DROP TYPE a, b; }

session first
step serializable_a { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step begin_a { BEGIN; }
step index_a { CREATE INDEX ia ON ta (schottky_key(v)); }
step column_a { ALTER TABLE ta ADD w int; }
step prepare_a { ALTER TYPE a ADD VALUE 'last'; DROP INDEX ia; }
step migrate_a { ALTER TYPE a ADD VALUE 'first' BEFORE 'x'; }
step read_b { CREATE TEMP TABLE scratch () ON COMMIT DROP; SELECT schottky_key('x'::b); }
step commit_a { COMMIT; }

session second
step serializable_b { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step begin_b { BEGIN; }
step index_b { CREATE INDEX ib ON tb (schottky_key(v)); }
step index_b_on_a { CREATE INDEX ib ON tb (schottky_key(v, 'x'::a)); }
step column_b { ALTER TABLE tb ADD w int; }
step prepare_b { ALTER TYPE b ADD VALUE 'last'; DROP INDEX ib; }
step migrate_b { ALTER TYPE b ADD VALUE 'first' BEFORE 'x'; }
step append_b { ALTER TYPE b ADD VALUE 'y'; }
step commit_b { COMMIT; }

permutation index_a index_b begin_a begin_b prepare_a prepare_b migrate_a migrate_b commit_a commit_b
permutation begin_a read_b append_b commit_a
permutation serializable_a serializable_b index_a index_b_on_a commit_a commit_b
permutation serializable_a serializable_b column_a column_b commit_a commit_b
