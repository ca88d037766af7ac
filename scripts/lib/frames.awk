# Reads the output of -fcallgraph-info for scripts/lint-frames:
#   node: { title: "SYMBOL" label: "SIGNATURE\nPLACE" shape : ellipse }     (if defined elsewhere)
#   edge: { sourcename: "SYMBOL" targetname: "SYMBOL" label: "PLACE" }
BEGIN { FS = "\"" }

/^node/ {
  split($4, label, /\\n/)
  signature[$2] = label[1]
  place = label[2]
  # Calls through pointers and into our other files may end in the server, for all that we can see.
  in_library = place == "<built-in>" || (index(place, libraries) == 1 && index(place, server) != 1)
  if ($5 ~ /ellipse/ && !in_library) raises_through[$2] = $2
}

/^edge/ {
  caller[++calls] = $2
  callee[calls] = $4
  site[calls] = $6
}

END {
  do {
    grew = 0
    for (i = 1; i <= calls; i++) {
      if (callee[i] in raises_through && !(caller[i] in raises_through)) {
        raises_through[caller[i]] = raises_through[callee[i]]
        grew = 1
      }
    }
  } while (grew)

  for (i = 1; i <= calls; i++) {
    if (callee[i] !~ /D[012]Ev$/ || !(caller[i] in raises_through) || reported[caller[i]]++) continue
    printf "%s: error: a server error would skip %s\n  in: %s\n  which can reach: %s\n", site[i],
      signature[callee[i]], signature[caller[i]], signature[raises_through[caller[i]]]
    failed = 1
  }
  exit failed
}
