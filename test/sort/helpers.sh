# shellcheck shell=bash disable=SC2034  # the suite's other files use the variables
# What the sort's checks share.
NODE='Custom Scan (Schottky Sort)'
PARALLEL='-c parallel_setup_cost=0 -c parallel_tuple_cost=0 -c min_parallel_table_scan_size=0'
export PGOPTIONS='-c jit=off'

# with SETTINGS COMMAND...
with() { PGOPTIONS="$PGOPTIONS $1" "${@:2}"; }

# plan_has TEXT QUERY [EXPLAIN OPTIONS]
plan_has() {
  local plan
  plan=$(sql -c "EXPLAIN (${3:-VERBOSE}) $2")
  [[ $plan == *"$1"* ]] || same "a plan with $1" "$plan"
}

ordinary() { with '-c schottky.enable_sort=off' "$@"; }

# not_offered QUERY
not_offered() {
  local plan
  plan=$(sql -c "EXPLAIN $1")
  same "$(ordinary sql -c "EXPLAIN $1")" "$plan"
}

# same_output SCRIPT: a script gives the same rows with the node as without.
same_output() {
  local script=$1 ours=$SCRATCH/sort.ours theirs=$SCRATCH/sort.theirs
  sql <<<"$script" >"$ours"
  ordinary sql <<<"$script" >"$theirs"
  [[ -s $theirs ]]
  # Tied rows may come in any order, so the first column must be equal in just those.
  cmp <(cut -d '|' -f 1 "$ours") <(cut -d '|' -f 1 "$theirs")
  cmp <(sort "$ours") <(sort "$theirs")
}

# agrees QUERY [SCRIPT]: in memory and spilling. The script, if any, is what runs the query.
agrees() {
  local mode
  for mode in '64MB radix sort  Memory' '64kB external merge  Disk'; do
    echo "$mode: $1"
    with "-c work_mem=${mode%% *}" plan_has "$NODE" "$1"
    with "-c work_mem=${mode%% *}" plan_has "Sort Method: ${mode#* }" "$1" 'ANALYZE, TIMING OFF'
    with "-c work_mem=${mode%% *}" same_output "${2:-$1}"
  done
}

ORDERS=('' DESC 'NULLS FIRST' 'DESC NULLS LAST')
