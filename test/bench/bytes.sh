#!/usr/bin/env bash
# Escaping and unescaping in C++. Each figure is the worst of ASC and DESC.
source test/bench/lib.bash

program kernel_bench
# worst PEER OURS PEER OURS: the pair in which we do worse.
worst() { awk '{ print ($2 / $1 > $4 / $3) ? $1 " " $2 : $3 " " $4 }' <<<"$*"; }

for zeros in 0 1; do
  for size in 256 700 4096 65536 1048576; do
    read -ra times < <("$PROGRAMS/kernel_bench" bytes $size $zeros)
    # Some processors' memcpy is many times slower at certain offsets, so it gets its best time.
    fastest=$(printf '%s\n' "${times[0]}" "${times[2]}" "${times[4]}" "${times[6]}" | sort -n | head -n 1)
    ((zeros > 0)) || times=("$fastest" "${times[1]}" "$fastest" "${times[3]}" "$fastest" "${times[5]}" "$fastest" "${times[7]}")
    for way in 0:encoding 2:decoding; do
      read -r peer ours < <(worst "${times[@]:${way%:*}:2}" "${times[@]:${way%:*}+4:2}")
      if ((zeros == 0)); then
        figure "${way#*:} $size bytes without zeros, over memcpy" "$(ratio "$ours" "$peer")" at-most 2 "$ours ns against $peer"
      else
        versus "${way#*:} $size bytes, one in 16 zero, against a loop" "$peer" "$ours" at-least 4
      fi
    done
  done
done
