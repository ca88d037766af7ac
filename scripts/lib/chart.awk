# Draws the README's chart from the sort benchmark's CSV: the shapes of the geometric mean, at the
# given number of `rows` and in one `mode`.
BEGIN { FS = ","; split("PostgreSQL,With schottky,DuckDB (in memory)", series); split("#9aa5b1,#1f6feb,#e3b341", colours) }

$1 == rows && $2 == mode && $4 == "mean" {
  title[++shapes] = $3
  gsub(/_/, " ", title[shapes])
  for (s = 1; s <= 3; s++) {
    ms[shapes, s] = $(4 + s)
    if ($(4 + s) > longest) longest = $(4 + s)
  }
}

function text(x, y, words, anchor) {
  printf "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, words
}

function box(x, y, width, height, colour) {
  printf "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>\n", x, y, width, height, colour
}

END {
  left = 120; span = 500; bar = 9; step = 3 * bar + 7; top = 52
  height = top + shapes * step
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='%d' font-family='sans-serif' font-size='11'>\n", height
  box(0, 0, 700, height, "white")
  text(left, 18, "Milliseconds for a query over " rows / 1e6 "M rows, on one core, with 4 MB of work_mem", "start")
  for (s = 1; s <= 3; s++) {
    box(left + 130 * (s - 1), 29, 10, 10, colours[s])
    text(left + 130 * (s - 1) + 15, 38, series[s], "start")
  }
  for (i = 1; i <= shapes; i++) {
    y = top + (i - 1) * step
    text(left - 8, y + 17, title[i], "end")
    for (s = 1; s <= 3; s++) {
      if (ms[i, s] != "") box(left, y + (s - 1) * bar, span * ms[i, s] / longest, bar - 1, colours[s])
    }
    text(left + 5 + span * ms[i, 1] / longest, y + 8, sprintf("%d → %d", ms[i, 1], ms[i, 2]), "start")
  }
  print "</svg>"
}
